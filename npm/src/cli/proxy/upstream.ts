/** The server behind the proxy. Messages are JSON text, so numbers keep their digits. */
export interface Upstream {
  /** Ends when the server has. */
  messages: AsyncIterable<string>;
  /** The proxy's exit code, once the server has ended. */
  exitCode: Promise<number>;
  send(message: string, headers?: Record<string, string>): undefined;
  /** Settles when more can be sent. */
  drained?(): Promise<unknown> | undefined;
  /** Nothing more will be sent. The server may still answer, and should then end. */
  finish(): void;
  stop(signal: NodeJS.Signals): void;
}

export const STOP_SIGNALS = ["SIGHUP", "SIGINT", "SIGTERM"] as const;
