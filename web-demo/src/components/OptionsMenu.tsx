import { SlidersHorizontal } from "lucide-preact";
import type { JSX } from "preact";
import { encoding, kind, options, setOptions, update } from "../state/store";
import { ENCODINGS, NULLABLES } from "../state/workspace";
import { Popover } from "./Popover";

const SWITCHES = [
  ["repair", "Repair a model's common slips"],
  ["applyDefaults", "Fill in declared defaults"],
  ["assertFormats", "Assert formats"],
] as const;

export function OptionsMenu(): JSX.Element {
  return (
    <Popover
      button={
        <>
          <SlidersHorizontal /> <span class="wide-only">Options</span>
        </>
      }
    >
      {() => (
        <div class="fields">
          <label>
            Spelling of null
            <select
              value={options.value.nullable ?? ""}
              onChange={({ currentTarget }) =>
                setOptions({ nullable: NULLABLES.find((it) => it === currentTarget.value) })
              }
            >
              <option value="">the target's</option>
              {NULLABLES.map((it) => (
                <option key={it}>{it}</option>
              ))}
            </select>
          </label>
          <label>
            Host's name prefix
            <input
              type="text"
              placeholder="mcp__server__, or 13"
              title="What the host puts before each tool's name, or its length in digits"
              value={options.value.namePrefix}
              onInput={({ currentTarget }) => setOptions({ namePrefix: currentTarget.value })}
            />
          </label>
          {kind.value === "protobuf" && (
            <label>
              Backend's encoding
              <select
                value={encoding.value}
                onChange={({ currentTarget }) =>
                  update({ encoding: ENCODINGS.find((it) => it === currentTarget.value) })
                }
              >
                {ENCODINGS.map((it) => (
                  <option key={it}>{it}</option>
                ))}
              </select>
            </label>
          )}
          {SWITCHES.map(([name, label]) => (
            <label key={name}>
              {label}
              <input
                type="checkbox"
                checked={options.value[name]}
                onChange={({ currentTarget }) => setOptions({ [name]: currentTarget.checked })}
              />
            </label>
          ))}
        </div>
      )}
    </Popover>
  );
}
