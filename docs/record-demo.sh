#!/bin/sh
# Records docs/demo.gif from `fleettop demo`. It needs Go, vhs, ttyd, ffmpeg and Chromium.
set -eu

docs=$(cd "$(dirname "$0")" && pwd)
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT

go build -C "$docs/.." -o "$scratch/fleettop" .
if [ "$(id -u)" = 0 ]; then
	export VHS_NO_SANDBOX=true # Chromium has no sandbox for root
fi
(cd "$scratch" && HOME=$scratch PATH=$scratch:$PATH COLORTERM=truecolor vhs --quiet "$docs/demo.tape")

# Fewer frames and colours keep the picture small enough for a README.
ffmpeg -v error -y -i "$scratch/demo.gif" \
	-vf 'fps=2,split[a][b];[a]palettegen=max_colors=64[p];[b][p]paletteuse=dither=none:diff_mode=rectangle' "$docs/demo.gif"
