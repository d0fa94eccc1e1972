declare module "virtual:library" {
  const examples: import("../scripts/library").Example[];
  export default examples;
}
