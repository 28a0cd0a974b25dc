// A spreadsheet: formulas are generated as text, saved and loaded as JSON, parsed to closures and evaluated.
var MODULUS = 1000003;

function Random(seed) {
  this.state = seed;
}

Random.prototype.below = function (bound) {
  this.state = this.state * 48271 % 2147483647;
  return this.state % bound;
};

function formula(random, cell, depth) {
  if (depth === 0) {
    return cell > 0 && random.below(3) > 0 ? "C" + random.below(cell) : String(random.below(1000));
  }
  var left = formula(random, cell, depth - 1), right = formula(random, cell, random.below(depth));
  return "(" + left + " " + "+*^".charAt(random.below(3)) + " " + right + ")";
}

var OPERATIONS = {
  "+": function (a, b) { return (a + b) % MODULUS; },
  "*": function (a, b) { return a * b % MODULUS; },
  "^": function (a, b) { return a ^ b; }
};

function parse(tokens) {
  var token = tokens.shift();
  if (token === "(") {
    var left = parse(tokens), operation = OPERATIONS[tokens.shift()], right = parse(tokens);
    tokens.shift();
    return function (values) { return operation(left(values), right(values)); };
  }
  if (token.charAt(0) === "C") {
    return function (values) { return values[token]; };
  }
  var constant = parseInt(token, 10);
  return function () { return constant; };
}

function recalculate(cells) {
  var values = {};
  cells.forEach(function (cell) { values[cell.name] = cell.evaluate(values); });
  return cells.map(function (cell) { return values[cell.name]; });
}

function run(size, sheets) {
  var random = new Random(size), summary = [];
  for (var sheet = 0; sheet < sheets; sheet++) {
    var saved = [];
    for (var i = 0; i < size; i++) {
      saved.push({name: "C" + i, text: formula(random, i, 3)});
    }
    var cells = JSON.parse(JSON.stringify(saved)).map(function (cell) {
      return {name: cell.name, evaluate: parse(cell.text.match(/C?\d+|\S/g))};
    });
    for (var edit = 0; edit < 4; edit++) {
      cells[random.below(10)].evaluate = parse([String(random.below(1000))]);
      var values = recalculate(cells).sort(function (a, b) { return a - b; });
      summary.push(values.reduce(function (hash, value) { return (hash * 31 + value) % MODULUS; }, 0));
    }
  }
  return summary.join(",");
}
