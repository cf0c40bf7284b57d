import { ChevronDown, Link, Moon, Sun } from "lucide-preact";
import type { JSX } from "preact";
import { EXAMPLES } from "../examples";
import { whenShown } from "../state/results";
import { share } from "../state/storage";
import { openWorkspace } from "../state/store";
import { theme, toggleTheme } from "../state/theme";
import { KIND_LABELS } from "../state/workspace";
import { Popover } from "./Popover";
import { Workspaces } from "./Workspaces";

export function Header(): JSX.Element {
  const isDark = theme.value === "dark";
  return (
    <header class="masthead">
      <h1>
        <img src="logo.svg" alt="" width={26} height={26} />
        toolshape <span>playground</span>
      </h1>
      <Workspaces />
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
            {EXAMPLES.map((example) => (
              <li key={example.name}>
                <button
                  type="button"
                  onClick={() => {
                    close();
                    openWorkspace(example);
                  }}
                >
                  <strong>{example.name}</strong>
                  <span class="tag">{KIND_LABELS[example.work.kind]}</span>
                  <small>{example.summary}</small>
                </button>
              </li>
            ))}
          </ul>
        )}
      </Popover>
      <button type="button" class="button" onClick={() => whenShown().then(share)}>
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
