#!/bin/sh
# The arena runs this in a fresh copy of the folder, as `sh make.sh build|pack CACHE`.
set -eu
export CARGO_TARGET_DIR="$2/cargo"
mkdir -p "$CARGO_TARGET_DIR"

# Leaves the program in ./bot. Any arguments are for rustc.
compile() {
    # Other bots and other versions share the cache, and Cargo tells them apart by their files' times alone.
    find . -type f -exec touch {} +
    # Without a lock file, each build would ask the registry again.
    [ -f Cargo.lock ] || cp "$CARGO_TARGET_DIR/Cargo.lock" . 2>/dev/null || true
    cargo rustc --quiet --release --bin bot -- "$@" &&
        cp Cargo.lock "$CARGO_TARGET_DIR" &&
        cp "$CARGO_TARGET_DIR/release/bot" bot
}

# Packs the source and its dependencies, for the league to build offline.
pack_source() {
    rm -rf bot target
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
    cp bot "$DELVE_PACK"
else
    pack_source
fi
