import { ChevronDown, Link, Moon, Sun } from "lucide-preact";
import type { JSX } from "preact";
import { EXAMPLES } from "../examples";
import { share } from "../state/storage";
import { replaceWork } from "../state/store";
import { theme, toggleTheme } from "../state/theme";
import { Popover } from "./Popover";
import { KIND_LABELS } from "./words";

export function Header(): JSX.Element {
  const isDark = theme.value === "dark";
  return (
    <header class="masthead">
      <h1>
        <img src="logo.svg" alt="" width={26} height={26} />
        toolshape <span>playground</span>
      </h1>
      <p>Any tool, any model, nothing lost. It all runs in your browser.</p>
      <Popover
        button={
          <>
            Examples <ChevronDown />
          </>
        }
      >
        {(close) => (
          <ul class="menu">
            {EXAMPLES.map(({ title, summary, workspace }) => (
              <li key={title}>
                <button
                  type="button"
                  onClick={() => {
                    close();
                    replaceWork(workspace, "Opened the example.");
                  }}
                >
                  <strong>{title}</strong>
                  <span class="tag">{KIND_LABELS[workspace.kind]}</span>
                  <small>{summary}</small>
                </button>
              </li>
            ))}
          </ul>
        )}
      </Popover>
      <button type="button" class="button" onClick={share}>
        <Link /> <span class="wide-only">Share</span>
      </button>
      <button
        type="button"
        class="button quiet icon"
        aria-label={`Switch to the ${isDark ? "light" : "dark"} theme`}
        onClick={toggleTheme}
      >
        {isDark ? <Sun /> : <Moon />}
      </button>
    </header>
  );
}
