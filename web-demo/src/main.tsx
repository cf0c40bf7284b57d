import "@fontsource-variable/inter";
import "@fontsource-variable/jetbrains-mono";
import "./styles/index.css";
import { render } from "preact";
import { App } from "./components/App";
import { startEngine } from "./state/results";
import { restoreWork } from "./state/storage";

await restoreWork();
render(<App />, document.getElementById("app") as HTMLElement);
startEngine();
