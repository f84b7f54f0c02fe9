import { reportFailedStart, startDesktop } from './desktop'

startDesktop().catch(reportFailedStart)
