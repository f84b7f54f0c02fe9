export type Unsubscribe = () => void

/** One typed event. Owners keep it private and expose `subscribe` as `onSomething`. */
export class Emitter<T = void> {
  private readonly listeners = new Set<(value: T) => void>()

  readonly subscribe = (listener: (value: T) => void): Unsubscribe => {
    this.listeners.add(listener)
    return () => void this.listeners.delete(listener)
  }

  readonly emit = (value: T): void => {
    for (const listener of this.listeners) listener(value)
  }
}
