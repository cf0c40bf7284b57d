import type { JSX } from "preact";
import type { Problem } from "../engine/types";
import { analysis } from "../state/results";
import { files, kind, replaceWork, reveal, workspace } from "../state/store";
import { count, prose } from "./words";

const MAX_SHOWN = 50;

/** What is wrong with the source itself. */
export function Problems(): JSX.Element {
  const { problems, converted } = analysis.value;
  return (
    <div class="problems" role="status" aria-label="Problems in the source">
      {converted && kind.value === "json" ? (
        <Conversion text={converted} />
      ) : (
        problems.slice(0, MAX_SHOWN).map((problem, index) => <Entry key={index} {...problem} />)
      )}
      {problems.length > MAX_SHOWN && (
        <p class="entry">and {count(problems.length - MAX_SHOWN, "other")}</p>
      )}
    </div>
  );
}

function Entry({ severity, message, place }: Problem): JSX.Element {
  const isShown = place && files.value.some(({ name }) => name === place.file);
  const content = (
    <>
      <span
        class={`mark ${severity === "error" ? "refused" : "mangled"}`}
        role="img"
        aria-label={severity}
      />
      <span>
        {prose(message)}
        {isShown && "line" in place && !message.includes(`${place.file}:`) && (
          <small>{`${place.file}, line ${place.line}`}</small>
        )}
      </span>
    </>
  );
  if (!isShown) return <p class="entry">{content}</p>;
  return (
    <button type="button" class="entry" onClick={() => reveal(place)}>
      {content}
    </button>
  );
}

function Conversion({ text }: { text: string }): JSX.Element {
  const convert = (): void => {
    const converted = files.value.map((file) => ({ ...file, text }));
    replaceWork({ ...workspace.value, files: converted }, "Converted to MCP tools.");
  };
  return (
    <p class="entry conversion">
      <span>This is a vendor's declaration or a bare schema, and toolshape reads MCP tools.</span>
      <button type="button" class="button primary" onClick={convert}>
        Convert
      </button>
    </p>
  );
}
