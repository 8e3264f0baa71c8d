// What a file's name says about its content. It decides only where the content cannot: it is missing, or is no text.

const BINARY_EXTENSIONS = new Set(
  [
    "png jpg jpeg gif webp avif heic bmp ico icns tif tiff tga dds exr hdr psd ai xcf sketch fig",
    "mp3 wav ogg flac aac m4a aif aiff mp4 m4v mov avi mkv webm",
    "ttf otf woff woff2 eot pdf doc docx xls xlsx ppt pptx odt ods",
    "zip gz tgz bz2 xz zst 7z rar tar jar war aar apk whl nupkg deb rpm dmg iso msi",
    "exe dll so dylib a o lib pdb class pyc wasm bin",
    "blend fbx glb uasset umap onnx pt pth ckpt safetensors gguf tflite h5 npy npz pkl parquet sqlite",
  ].join(" ").split(" "),
);

const SOURCE_EXTENSIONS = new Set(
  [
    "js mjs cjs jsx ts mts cts tsx vue svelte html css scss py rb php pl lua r go rs java kt scala swift dart",
    "c h cc cpp hpp m cs vb fs rc sh bash zsh ps1 psm1 psd1 bat cmd vbs reg sql tf",
    "json yaml yml toml ini xml md txt",
  ].join(" ").split(" "),
);

function extensionOf(path: string): string {
  return /\.(\w+)$/.exec(path)?.[1]?.toLowerCase() ?? "";
}

export function hasBinaryName(path: string): boolean {
  return BINARY_EXTENSIONS.has(extensionOf(path));
}

export function hasSourceName(path: string): boolean {
  return SOURCE_EXTENSIONS.has(extensionOf(path)) || /(^|\/)(Makefile|Dockerfile)$/i.test(path);
}
