import { expect, test } from 'vitest'
import { planUsage } from './plan-usage'

const line = (sessionPercent, sessionResetsAt) => ({ sessionPercent, sessionResetsAt, weekPercent: null })

test('takes the highest figure of the latest period', () => {
  expect(planUsage([line(90, 1000), line(5, 2000), line(8, 2000)], 500)).toEqual([
    { label: 'Session', percent: 8, resetsAt: 2000 },
  ])
})

test('drops a period that is over', () => expect(planUsage([line(90, 1000)], 1500)).toEqual([]))
