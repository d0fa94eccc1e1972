const browser = ["setTimeout", "clearTimeout", "requestAnimationFrame", "performance", "matchMedia", "HTMLButtonElement"];

module.exports = [
  require("@eslint/js").configs.recommended,
  { files: ["editors/**/*.js"], languageOptions: { sourceType: "commonjs" } },
  { files: ["src/**/*.js"], languageOptions: { globals: Object.fromEntries(browser.map((name) => [name, "readonly"])) } },
];
