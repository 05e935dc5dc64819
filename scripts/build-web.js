// Bundles the web page into dist/web, from where the server serves it.
import { build } from "esbuild";

await build({
  entryPoints: ["web/app.tsx", "web/style.css", "web/index.html", "web/icon.svg"],
  loader: { ".html": "copy", ".svg": "copy" },
  outdir: "dist/web",
  bundle: true,
  format: "esm",
  target: "es2023",
  charset: "utf8",
  minify: true,
  logLevel: "warning",
});
