// Compressed bytes as base64, and back.

export function unpack(base64: string, format: CompressionFormat): ReadableStream<Uint8Array<ArrayBuffer>> {
  const letters = atob(base64);
  const bytes = new Uint8Array(letters.length).map((_, at) => letters.charCodeAt(at));
  return new Blob([bytes]).stream().pipeThrough(new DecompressionStream(format));
}

export async function pack(text: string, format: CompressionFormat): Promise<string> {
  const packed = new Response(new Blob([text]).stream().pipeThrough(new CompressionStream(format)));
  return btoa(Array.from(new Uint8Array(await packed.arrayBuffer()), (byte) => String.fromCharCode(byte)).join(""));
}
