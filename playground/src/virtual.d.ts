declare module "virtual:library" {
  const examples: import("../scripts/library").Example[];
  export default examples;
}

declare module "virtual:manual" {
  const pages: import("../scripts/manual").Page[];
  export default pages;
}
