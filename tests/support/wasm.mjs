// node wasm.mjs MODULE FOLDER SCRIPT...: runs each script in turn, with FOLDER as /lib.
import { readdirSync, readFileSync } from "node:fs";
import { pathToFileURL } from "node:url";

const [module, folder, ...scripts] = process.argv.slice(2);
const { loadMicroPython } = await import(pathToFileURL(module));
const python = await loadMicroPython({ heapsize: 32 << 20 });

function copy(from, to) {
  python.FS.mkdirTree(to);
  for (const entry of readdirSync(from, { withFileTypes: true })) {
    const [source, target] = [`${from}/${entry.name}`, `${to}/${entry.name}`];
    if (entry.isDirectory()) copy(source, target);
    else python.FS.writeFile(target, readFileSync(source));
  }
}

copy(folder, "/lib");
try {
  for (const script of scripts) python.runPython(script);
} catch (error) {
  console.error(error.message);
  process.exitCode = 1;
}
