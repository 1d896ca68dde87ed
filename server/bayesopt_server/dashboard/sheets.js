// Sheets out, and back in after a preview.
import { call, write } from "./api.js";
import { button, dialog, element, labelled, options, quiet, show } from "./dom.js";
import { plural } from "./values.js";

const MOST_BYTES = 64 * 2 ** 20;

export function sheetControls(view) {
  const status = element("div");
  const download = (format) => async () => {
    const bytes = Uint8Array.from(atob((await view.call("ExportTable", { format })).content), (character) =>
      character.charCodeAt(0),
    );
    const href = URL.createObjectURL(new Blob([bytes]));
    element("a", { href, download: `${view.study.name}.${format}` }).click();
    setTimeout(() => URL.revokeObjectURL(href), 60000);
  };
  const downloads = [
    button("Download CSV", status, download("csv")),
    button("Download Excel", status, download("xlsx")),
  ];
  return element(
    "div",
    element("div.row", downloads, view.canEdit && button("Upload a sheet", status, () => upload(view))),
    status,
  );
}

function upload(view) {
  const preview = element(
    "div",
    { role: "status" },
    quiet("Choose a CSV or Excel file. You will see what it changes before anything is stored."),
  );
  const onchange = () => show(preview, dryRun);
  const file = element("input", { type: "file", accept: ".csv,.tsv,.txt,.xlsx", required: true, onchange });
  file.onclick = () => (file.value = ""); // or choosing the same file again, once edited, would be no change
  let latest = 0; // counts previews, whose answers can come out of order
  let previewed; // the request whose effect is on show
  const choice = (texts, values) =>
    element("select", { onchange }, options(["from the file", ...texts], ["", ...values]));
  const settings = {
    correct: ["Reason, to change stored results", element("input", { oninput: onchange })],
    sheet: ["Worksheet", element("input", { size: 12, oninput: onchange })],
    decimal: ["Decimal mark", choice(["point", "comma"], [".", ","])],
    percent: ["45% means", choice(["45", "0.45"], ["number", "fraction"])],
    encoding: ["Encoding", choice(["Windows Western"], ["cp1252"])],
  };

  async function request() {
    if (!file.files[0] || file.files[0].size > MOST_BYTES) throw new Error("Choose a file of at most 64 MB.");
    const url = await new Promise((resolve, reject) => {
      const onerror = () => reject(new Error("The file has changed or cannot be read. Choose it again."));
      Object.assign(new FileReader(), { onload: ({ target }) => resolve(target.result), onerror }).readAsDataURL(
        file.files[0],
      );
    });
    const chosen = Object.entries(settings).map(([name, [, control]]) => [name, control.value]);
    return { name: view.study.id, content: url.split(",")[1] ?? "", ...Object.fromEntries(chosen) };
  }

  async function dryRun() {
    const turn = ++latest;
    previewed = undefined;
    const wanted = await request();
    const answer = await call("ImportTable", { ...wanted, dry_run: true }).catch((error) => {
      if (turn === latest) throw error;
    });
    if (turn !== latest) return undefined;
    previewed = wanted;
    const { added, told, corrected, unchanged, notices } = answer;
    // `corrected` includes edits to notes and attrs. A notice names the trials whose results are corrected.
    const effect = `This will finish ${plural(told, "trial")}, add ${added} and edit ${corrected}; ${plural(unchanged, "row")} will change nothing.`;
    return [element("p", element("strong", effect)), notices.map(quiet)];
  }

  async function store() {
    const wanted = await request();
    if (JSON.stringify(wanted) !== JSON.stringify(previewed)) {
      await show(preview, dryRun);
      throw new Error("Nothing is stored yet. Read what it says above, then press Import.");
    }
    await write("ImportTable", wanted);
    await view.showChange();
  }

  const more = element(
    "details",
    element("summary", "Options"),
    element(
      "div.row",
      Object.values(settings).map((each) => labelled(...each)),
    ),
  );
  dialog("Upload a sheet", [element("div.row", labelled("File", file)), preview, more], [], "Import", store);
}
