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

# The GIF that vhs makes is dithered, and several times the size of one made from its frames.
ffmpeg -v error -y -framerate 4 -i "$scratch/frames/frame-text-%05d.png" \
	-vf 'fps=2,format=rgb24,pad=iw+24:ih+24:12:12:0x1b1d26,split[a][b];[a]palettegen=max_colors=64[p];[b][p]paletteuse=dither=none' \
	"$docs/demo.gif"
