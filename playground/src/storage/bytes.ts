// Gzip and base64. Gzip has a checksum, so damage never passes for other content.

export function gzip(data: Blob): Promise<Blob> {
  return new Response(data.stream().pipeThrough(new CompressionStream("gzip"))).blob();
}

/** Fails with a `RangeError` past `limit` bytes, since a little gzip can stand for any amount. */
export async function gunzip(data: Blob, limit = Infinity): Promise<Blob> {
  const reader = data.stream().pipeThrough(new DecompressionStream("gzip")).getReader();
  const chunks: BlobPart[] = [];
  for (let size = 0, next = await reader.read(); !next.done; next = await reader.read()) {
    if ((size += next.value.length) > limit) throw new RangeError("too large");
    chunks.push(next.value);
  }
  return new Blob(chunks);
}

export function toBase64(data: Blob): Promise<string> {
  return new Promise((resolve, reject) => {
    const reader = new FileReader();
    reader.onload = () => resolve((reader.result as string).replace(/^.*,/, ""));
    reader.onerror = () => reject(reader.error ?? new Error("unreadable"));
    reader.readAsDataURL(data);
  });
}

export function fromBase64(text: string): Blob {
  return new Blob([Uint8Array.from(atob(text), (character) => character.charCodeAt(0))]);
}
