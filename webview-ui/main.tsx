// First, because other modules translate their tables as they load.
import "./language";
import "./styles/index.css";
import { render } from "preact";
import type { PanelPage } from "../extension/protocol/panels/messages";
import { ConfirmPage } from "./confirm/ConfirmPage";
import { DocumentPage } from "./DocumentPage";
import { send } from "./host";
import { PreviewPage } from "./PreviewPage";
import { RunPage } from "./run/RunPage";

const pages = { confirm: ConfirmPage, preview: PreviewPage, run: RunPage, document: DocumentPage };
const root = document.getElementById("root")!;
const Page = pages[root.dataset.page as PanelPage];

render(<Page />, root);
send({ type: "ready" });
