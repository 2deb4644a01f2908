#!/bin/sh
# The arena runs this in a fresh copy of the folder, as `sh make.sh build|pack CACHE`.
set -eu
export CARGO_TARGET_DIR="$2/cargo"
mirror=$2/cargo-source

# Leaves the program in ./bot. Any arguments are for rustc.
#
# Other bots and other versions share the cache, and Cargo goes by files' times. So it builds a mirror of this
# folder, in which just the files that differ from the last build's are new.
compile() {
    mkdir -p "$mirror"
    (cd "$mirror" && find . -type f ! -name Cargo.lock) | while IFS= read -r file; do
        [ -f "$file" ] || rm "$mirror/$file"
    done
    find . -type f | while IFS= read -r file; do
        cmp -s "$file" "$mirror/$file" || { mkdir -p "$mirror/${file%/*}" && cp "$file" "$mirror/$file"; }
    done
    (cd "$mirror" && cargo rustc --quiet --release --bin bot -- "$@") && cp "$CARGO_TARGET_DIR/release/bot" bot
}

# Packs the source and its dependencies, for the league to build offline.
pack_source() {
    rm -f bot
    cp -R . "$DELVE_PACK"
    cd "$DELVE_PACK"
    mkdir -p .cargo
    cargo vendor >>.cargo/config.toml
    {
        echo 'build = "cargo build --release --offline --target-dir target && mv target/release/bot . && rm -rf target vendor"'
        grep -Ev '^(build|pack) *=' bot.toml
    } >league.toml
    mv league.toml bot.toml
}

if [ "$1" = build ]; then
    compile
elif [ "$(uname -sm)" = "Linux $DELVE_MACHINE" ] && compile -C target-feature=+crt-static; then
    cp -R bot src "$DELVE_PACK"
else
    pack_source
fi
