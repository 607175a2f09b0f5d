// As for the comparison page, whose dom.js this page shares.
const shared = require("../../compare/page/.eslintrc.js");
const fs = require("fs");

const declared = fs.readdirSync(__dirname).filter((name) => /^\w+\.js$/.test(name)).flatMap((name) =>
  [...fs.readFileSync(`${__dirname}/${name}`, "utf8").matchAll(/^(?:const|let|function) ([\w$]+)/gm)]);
const names = ["$", "clamp", "table", "element", "refill", ...declared.map((match) => match[1])];

module.exports = {...shared, globals: Object.fromEntries(names.map((name) => [name, "writable"]))};
