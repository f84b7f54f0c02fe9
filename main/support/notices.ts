import type { Event, Notice } from '../protocol'

export class Notices {
  private readonly byId = new Map<string, Notice>()

  constructor(private readonly emit: (event: Event<'notices'>) => void) {}

  list(): Notice[] {
    return [...this.byId.values()]
  }

  raise(notice: Notice): void {
    if (this.byId.get(notice.id)?.message === notice.message) return
    this.byId.set(notice.id, notice)
    this.emit({ type: 'notices', notices: this.list() })
  }

  clear(id: string): void {
    if (this.byId.delete(id)) this.emit({ type: 'notices', notices: this.list() })
  }
}
