// Files and text between the browser and the kernel: upload, download and copy.

// Jupyter's server closes the connection on a message above 10 MB, so a file goes up in pieces.
const PIECE_BYTES = 4_000_000;

function button(el, label) {
  const made = el.appendChild(document.createElement("button"));
  made.className = "jupyter-button widget-button";
  made.textContent = label;
  return made;
}

function renderUpload({ model, el }) {
  el.classList.add("nbsurr-upload");
  const choose = button(el, "Upload a file");
  const status = el.appendChild(document.createElement("span"));
  const idle = (status.textContent = "or drop it here");
  const input = Object.assign(el.appendChild(document.createElement("input")), { type: "file", multiple: true, hidden: true });
  let answered;
  model.on("msg:custom", (message) => answered?.(message.more));

  async function send(file) {
    for (let offset = 0, more = true; more; offset += PIECE_BYTES) {
      const last = offset + PIECE_BYTES >= file.size;
      status.textContent = last ? "Reading…" : `Uploading… ${Math.round((100 * offset) / file.size)}%`;
      const piece = await file.slice(offset, offset + PIECE_BYTES).arrayBuffer();
      more = await new Promise((resolve) => {
        answered = resolve;
        model.send({ name: file.name, size: file.size, offset }, undefined, [piece]);
      });
    }
  }

  async function upload(files) {
    if (choose.disabled) return;
    choose.disabled = true;
    try {
      for (const file of files) await send(file);
      status.textContent = idle;
    } catch {
      status.textContent = "The browser could not read that. Close it in other programs, and choose a file, not a folder.";
    }
    choose.disabled = false;
    input.value = "";
  }

  choose.onclick = () => input.click();
  input.onchange = () => upload([...input.files]);
  el.ondragover = (event) => (event.preventDefault(), event.stopPropagation());
  el.ondrop = (event) => (el.ondragover(event), upload([...event.dataTransfer.files]));
}

function renderCopy({ model, el }) {
  const label = "Copy the Python";
  const copy = button(el, label);
  copy.onclick = async () => {
    try {
      await navigator.clipboard.writeText(model.get("text"));
      copy.textContent = "Copied";
      setTimeout(() => (copy.textContent = label), 1500);
    } catch {
      // Browsers keep the clipboard from pages on plain HTTP, other than localhost.
      model.send({ refused: true });
    }
  };
  const enable = () => (copy.disabled = model.get("disabled"));
  model.on("change:disabled", enable);
  enable();
}

// On the model, so that a workbench shown twice downloads once.
function initialize({ model }) {
  if (model.get("_role") !== "download") return;
  model.on("msg:custom", ({ name }, [content]) => {
    const href = URL.createObjectURL(new Blob([content], { type: "application/octet-stream" }));
    Object.assign(document.createElement("a"), { href, download: name }).click();
    setTimeout(() => URL.revokeObjectURL(href), 60_000);
  });
}

const render = (view) => ({ upload: renderUpload, copy: renderCopy })[view.model.get("_role")]?.(view);

export default { initialize, render };
