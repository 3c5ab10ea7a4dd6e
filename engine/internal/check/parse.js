const vm = require("vm");

function errorFrom(compile) {
  try {
    compile();
  } catch (error) {
    return error;
  }
}

// A text is sound if it compiles as a script or as a module. The result is undefined if node cannot judge it.
function faultIn(text) {
  const asScript = errorFrom(() => vm.compileFunction(text.replace(/^#!/, "//"), [], { filename: "text" }));
  const asModule = asScript && errorFrom(() => new vm.SourceTextModule(text, { identifier: "text" }));
  if (!asModule) return "";
  const error = /\b(import|export|await)\b/.test(asScript.message) ? asModule : asScript;
  const forACompiler = error.message === "Unexpected token '<'" || /@flow\b|^\s*@\w/m.test(text); // JSX, types, decorators
  if (forACompiler || error.name !== "SyntaxError") return undefined;
  const line = /^text:(\d+)/.exec(error.stack);
  return (line ? `line ${line[1]}: ` : "") + error.message;
}

const texts = Object.entries(JSON.parse(require("fs").readFileSync(0, "utf8")));
console.log(JSON.stringify(Object.fromEntries(texts.map(([path, text]) => [path, faultIn(text)]))));
