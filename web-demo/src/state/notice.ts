import { signal } from "@preact/signals";

export interface Notice {
  text: string;
  isError?: boolean;
  action?: { label: string; run: () => void };
}

/** The one message shown above the page. */
export const notice = signal<Notice | undefined>();

export function complain(text: string): void {
  notice.value = { text, isError: true };
}

/** Resolves to whether the browser allowed it. */
export async function copy(text: string): Promise<boolean> {
  try {
    await navigator.clipboard.writeText(text);
    return true;
  } catch {
    return false;
  }
}
