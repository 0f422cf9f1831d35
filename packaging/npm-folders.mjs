// Usage: node packaging/npm-folders.mjs BINARY FOLDER, from the repository's root.
// Lays out FOLDER/hotshard, the npm package that users install, and FOLDER/binary, this machine's package.
import { execFileSync } from "node:child_process";
import { copyFileSync, mkdirSync, writeFileSync } from "node:fs";
import { basename, join } from "node:path";

// One for each target of .github/workflows/release.yml.
const PLATFORMS = ["linux-x64", "linux-arm64", "darwin-x64", "darwin-arm64", "win32-x64"];

const [binary, folder] = process.argv.slice(2);
const { packages } = JSON.parse(execFileSync("cargo", ["metadata", "--no-deps", "--format-version=1"]));
const { version, description, license, keywords, repository } = packages.find(({ name }) => name === "hotshard");

function layOut(name, files, manifest) {
  mkdirSync(join(folder, name), { recursive: true });
  for (const file of ["LICENSE", ...files]) copyFileSync(file, join(folder, name, basename(file)));
  const whole = { ...manifest, version, license, repository: repository ?? undefined };
  writeFileSync(join(folder, name, "package.json"), `${JSON.stringify(whole, null, 2)}\n`);
}

layOut("hotshard", ["README.md", "packaging/hotshard.mjs"], {
  name: "hotshard",
  description,
  keywords,
  bin: { hotshard: "hotshard.mjs" },
  engines: { node: ">=18" },
  optionalDependencies: Object.fromEntries(PLATFORMS.map((platform) => [`@hotshard/${platform}`, version])),
});
layOut("binary", [binary], {
  name: `@hotshard/${process.platform}-${process.arch}`,
  description: `The hotshard command for ${process.platform} on ${process.arch}`,
  os: [process.platform],
  cpu: [process.arch],
  // Yarn would otherwise leave it in an archive, where it cannot be run.
  preferUnplugged: true,
});
