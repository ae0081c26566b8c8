// The page starts here, over the chat in the file or the archive behind the server.

import { Corrections } from "./corrections.js";
import { embeddedSource } from "./data/embedded.js";
import { fetchedSource } from "./data/fetched.js";
import { listenToKeys } from "./keys.js";
import { Page } from "./page.js";
import { isNotifying, notify } from "./parts/notice.js";
import { settings } from "./settings.js";

const POLLING_PAUSE = 20_000;

addEventListener("unhandledrejection", ({ reason }) => notify(reason.message));

const source = settings.chat ? embeddedSource(settings.chat) : fetchedSource();
const { editor } = source;
const corrections = editor && new Corrections(editor, () => page.refresh());
/** @type {Page} */
const page = new Page(source, corrections && ((message, status) => corrections.offer(message, status)));
listenToKeys(page);
page.start();

// An import never moves the lists under a reader's eyes.
if (editor) {
  setInterval(async () => {
    if (document.hidden || isNotifying() || !(await editor.isStale().catch(() => false))) return;
    notify("The archive has changed.", { label: "Refresh", run: () => page.refresh() });
  }, POLLING_PAUSE);
}
