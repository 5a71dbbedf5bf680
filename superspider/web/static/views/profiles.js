// Keep the form's settings under a name, and exchange them as the TOML that --config reads.

import { download, encoded, get, post } from "../api.js";
import { h, put } from "../dom.js";
import { action, formDialog, toast } from "../parts.js";

/** `read()` gives the form's settings, and `fill(settings)` replaces them. */
export async function profilesBar({ read, fill, labelOf }, signal) {
  let profiles;
  const load = async (chosen) => {
    profiles = await get("/saved/profiles", {}, signal);
    const options = profiles.map(({ name }) =>
      h("option", { value: name, selected: name === chosen }, name),
    );
    put(select, h("option", { value: "" }, "Choose a profile"), options);
    remove.hidden = !chosen;
  };
  const onchange = () => {
    remove.hidden = !select.value;
    fill(profiles.find(({ name }) => name === select.value)?.settings ?? {});
  };
  const select = h("select", { "aria-label": "Profile", onchange });
  const remove = action("Remove", async () => {
    await post("/saved/profiles/remove", { name: select.value });
    await load();
  });
  const save = () => {
    const name = h("input", { type: "text", required: true, maxlength: 200, value: select.value });
    const work = async () =>
      load((await post("/saved/profiles", { name: name.value, settings: read() })).name);
    formDialog(
      "Save these settings",
      "Save",
      work,
      h("label.field", "Name", name),
      h("p.quiet.small", "Logins and files are left out."),
    );
  };
  const file = h("input", {
    type: "file",
    hidden: true,
    accept: ".toml,.json",
    "aria-label": "Settings file",
  });
  file.addEventListener("change", async () => {
    try {
      const { settings, left_out } = await post("/profiles/import", await encoded(file.files[0]));
      fill(settings);
      toast(
        left_out.length ? `Imported, without: ${left_out.map(labelOf).join(", ")}.` : "Imported.",
      );
    } catch (error) {
      toast(error.message);
    }
    file.value = "";
  });
  await load();
  return h(
    "div.row.wraps",
    select,
    remove,
    action("Save…", save),
    action("Import", () => file.click()),
    action("Export", () => download("/profiles/export", {}, { name: "export", settings: read() })),
    file,
  );
}
