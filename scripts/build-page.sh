#!/usr/bin/env bash
# Builds dist/ with the wasm in two files, so that jobs are on screen before the second has come.
# Trunk can't cut a wasm file, so its wasm and glue are replaced by ones made from the cut.
set -euo pipefail
cd "$(dirname "$0")/.."
fail() { echo "build-page: $*" >&2; exit 1; }
work=target/split
site=$work/site
rm -rf $work
mkdir -p $site

# The splitter follows the relocations to see what each half can reach.
CARGO_TARGET_DIR=$PWD/target RUSTFLAGS="${RUSTFLAGS:-} -Clink-arg=--emit-relocs" \
  trunk --log error build --offline --cargo-profile page --features split --minify true --dist $site
wasm-split-cli target/wasm32-unknown-unknown/page/dataflow_console_page.wasm $work
wasm-bindgen --target web --no-typescript --no-demangle --keep-lld-exports --out-dir $work $work/main.wasm

read -ra optimise < <(sed -n 's/.*data-wasm-opt-params="\(.*\)"/\1/p' index.html) || fail "index.html has no data-wasm-opt-params"
for half in main_bg split_deferred; do
  wasm-opt --quiet "${optimise[@]}" --strip-debug $work/$half.wasm --output $work/$half.wasm
done

# The files fit only each other, so all are named after all of their contents.
hash=$(cat $work/{main_bg.wasm,split_deferred.wasm,main.js,__wasm_split.js} scripts/build-page.sh | shasum | cut -c-16)
page=dataflow-console-page
rm $site/$page-*
mv $work/main_bg.wasm "$site/$page-${hash}_bg.wasm"
mv $work/split_deferred.wasm "$site/deferred-$hash.wasm"

# The splitter's loader joins the glue, which saves a round trip, and gives up on a download that stalls.
glue=$site/$page-$hash.js
sed -e '/^import { initSync }/d' -e "/^import/s/__wasm_split\.js/$page-$hash.js/" \
  -e "s/split_deferred\.wasm\", import.meta.url)/deferred-$hash.wasm\", import.meta.url), { signal: AbortSignal.timeout(30000) }/" \
  $work/main.js $work/__wasm_split.js >"$glue"
if ! grep -q "deferred-$hash" "$glue" || grep '^import' "$glue" | grep -qv "$hash"; then
  fail "this wasm-split-cli writes another loader than the version in scripts/tools.sh"
fi
mv $site/index.html $work/
sed -E "s/$page-[0-9a-f]+/$page-$hash/g" $work/index.html >$site/index.html

gzip --best --keep --no-name $site/*.{wasm,js,css}
rm -rf dist
mv $site dist
