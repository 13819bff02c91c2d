// node bundle.mjs DIR: writes site.js, site.css and the licences of what is in them.
import { readFileSync, writeFileSync } from "node:fs";
import { build } from "esbuild";

const outdir = process.argv[2];

await build({
  entryPoints: [
    { in: "src/main.ts", out: "site" },
    { in: "styles/main.css", out: "site" },
  ],
  outdir,
  bundle: true,
  minify: true,
  // Unlike a module, a classic script also loads from a file: URL.
  format: "iife",
  target: ["chrome111", "firefox113", "safari16.4"],
  loader: { ".woff2": "dataurl" },
  legalComments: "none",
  logLevel: "warning",
});

const licenses = [
  "echarts/NOTICE",
  "echarts/LICENSE",
  "echarts/licenses/LICENSE-d3",
  "zrender/LICENSE",
  "tslib/LICENSE.txt",
  "@fontsource/source-sans-3/LICENSE",
  "@fontsource/source-serif-4/LICENSE",
].map((path) => `==== ${path}\n\n${readFileSync(`node_modules/${path}`, "utf8")}`);
writeFileSync(`${outdir}/licenses.txt`, licenses.join("\n"));
