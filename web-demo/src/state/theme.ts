import { effect, signal } from "@preact/signals";

type Theme = "light" | "dark";

const KEY = "toolshape.theme";
const prefersDark = matchMedia("(prefers-color-scheme: dark)");

export const theme = signal<Theme>(chosen() ?? (prefersDark.matches ? "dark" : "light"));

prefersDark.addEventListener("change", ({ matches }) => {
  theme.value = chosen() ?? (matches ? "dark" : "light");
});
effect(() => {
  document.documentElement.dataset.theme = theme.value;
});

export function toggleTheme(): void {
  theme.value = theme.value === "dark" ? "light" : "dark";
  try {
    localStorage.setItem(KEY, theme.value);
  } catch {
    // Without storage the choice lasts until a reload.
  }
}

function chosen(): Theme | undefined {
  try {
    return (["light", "dark"] as const).find((it) => it === localStorage.getItem(KEY));
  } catch {
    return undefined;
  }
}
