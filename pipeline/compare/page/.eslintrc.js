// The page joins these files into one script, so each may use the names that the others declare.
const fs = require("fs");

const declared = fs.readdirSync(__dirname).filter((name) => /^\w+\.js$/.test(name)).flatMap((name) =>
  [...fs.readFileSync(`${__dirname}/${name}`, "utf8").matchAll(/^(?:const|let|(?:async )?function) ([\w$]+)/gm)]);

module.exports = {
  root: true,
  extends: "eslint:recommended",
  env: {browser: true, es6: true},
  parserOptions: {ecmaVersion: 2020, ecmaFeatures: {impliedStrict: true}},
  globals: Object.fromEntries(["DecompressionStream", ...declared.map((match) => match[1])].map((name) => [name, "writable"])),
  rules: {
    "eqeqeq": "error",
    "max-len": ["error", 140],
    "no-redeclare": ["error", {builtinGlobals: false}],
    "no-unused-vars": ["error", {vars: "local"}],
    "no-var": "error",
    "prefer-const": "error",
    "semi": "error",
    // Names come from files, and must stay text.
    "no-eval": "error",
    "no-restricted-properties": ["error", ...["innerHTML", "outerHTML", "insertAdjacentHTML"].map((property) => ({property}))],
  },
};
