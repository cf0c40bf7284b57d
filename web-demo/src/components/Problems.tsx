import type { JSX } from "preact";
import type { Problem } from "../engine/types";
import { openTexts } from "../state/open";
import { files, openFile, reveal, setOptions } from "../state/store";
import { Paged } from "./Paged";
import { prose } from "./words";

interface Props {
  label: string;
  problems: Problem[];
  /** They are about an earlier input. */
  isUpdating?: boolean;
}

export function ProblemList({ label, problems, isUpdating }: Props): JSX.Element {
  return (
    <div
      class={`problems ${isUpdating ? "updating" : ""}`}
      role="status"
      aria-label={label}
      aria-busy={isUpdating}
    >
      <Paged items={problems} noun="problem">
        {(problem, index) => <Entry key={index} {...problem} />}
      </Paged>
    </div>
  );
}

function Entry({ severity, message, place, remedy }: Problem): JSX.Element {
  const isShown = !remedy && place && files.value.some(({ name }) => name === place.file);
  const content = (
    <>
      <span
        class={`mark ${severity === "error" ? "refused" : "mangled"}`}
        role="img"
        aria-label={severity}
      />
      <span class="spacer">
        {prose(message)}
        {isShown && !message.includes(`${place.file}:`) && (
          <small>
            {"line" in place ? `${place.file}, line ${place.line}` : `Show it in ${place.file}`}
          </small>
        )}
      </span>
    </>
  );
  if (isShown) {
    return (
      <button type="button" class="entry" onClick={() => reveal(place)}>
        {content}
      </button>
    );
  }
  return (
    <p class="entry">
      {content}
      {remedy === "reset-options" && <ResetOptions />}
      {remedy === "open-as-openapi" && (
        <button
          type="button"
          class="button primary"
          onClick={() => openTexts([{ name: "openapi.yaml", text: openFile.value.text }])}
        >
          Open it as OpenAPI
        </button>
      )}
    </p>
  );
}

/** Resets the two options that a target can reject. */
export function ResetOptions(): JSX.Element {
  return (
    <button
      type="button"
      class="button"
      onClick={() => setOptions({ nullable: undefined, namePrefix: "" })}
    >
      Reset null and the prefix
    </button>
  );
}
