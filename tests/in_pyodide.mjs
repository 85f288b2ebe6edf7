// Run tests where integers have 32 bits: node tests/in_pyodide.mjs PYODIDE_FOLDER SITE_PACKAGES tests/stats
// Pyodide brings the compiled packages. Pure ones, such as pytest, are read from SITE_PACKAGES.
import { resolve } from "node:path";

const [folder, packages, ...options] = process.argv.slice(2);
const { loadPyodide } = await import(resolve(folder, "pyodide.mjs"));
const pyodide = await loadPyodide({ packages: ["numpy", "scipy", "pandas", "matplotlib"] });
for (const [inside, root] of [["/project", "."], ["/packages", packages]]) {
  pyodide.FS.mkdir(inside);
  pyodide.FS.mount(pyodide.FS.filesystems.NODEFS, { root: resolve(root) }, inside);
}
process.exitCode = pyodide.runPython(`
import os, sys
os.chdir("/project")
os.environ["PYTEST_DISABLE_PLUGIN_AUTOLOAD"] = "1"
sys.dont_write_bytecode, sys.path = True, ["/project", *sys.path, "/packages"]
import pytest
int(pytest.main(["--capture=sys", "-p", "no:cacheprovider", "-p", "no:faulthandler", *${JSON.stringify(options)}]))
`);
