/** The C client as WebAssembly, gzipped and in base64. The build writes wasm.js. */
declare const base64: string;
export default base64;
