// Bundles the page into one HTML file: node bundle.js OUTPUT
import { buildSync } from "esbuild";
import { createHash } from "node:crypto";
import { readFileSync, writeFileSync } from "node:fs";

const bundle = (entry) =>
  buildSync({ entryPoints: [entry], bundle: true, minify: true, write: false, charset: "utf8" })
    .outputFiles[0].text;

const script = bundle("src/main.tsx");
const hash = createHash("sha256").update(script).digest("base64");
const policy = `default-src 'none'; script-src 'sha256-${hash}'; style-src 'unsafe-inline'; connect-src 'self'; img-src data:`;
const licences = ["preact", "uplot"].map(
  (name) => `${name}: ${readFileSync(`node_modules/${name}/LICENSE`, "utf8")}`,
);

writeFileSync(
  process.argv[2],
  `<!doctype html>
<html lang="en">
<meta charset="utf-8">
<meta http-equiv="Content-Security-Policy" content="${policy}">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>Siphon inspector</title>
<link rel="icon" href="data:,">
<style>${bundle("src/style.css")}</style>
<div id="app"></div>
<script>${script}</script>
<!-- ${licences.join("\n")} -->
</html>
`,
);
