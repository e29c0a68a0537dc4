// The form: what the table is for, each column's role, and the limits of the inputs.

import { field, input, menu, notice, select, table } from "../shared/controls.js";
import { h } from "../shared/dom.js";

const GOALS = {
  choose: "Find which row I like best",
  space: "Find new designs that meet a specification",
  pool: "Find which rows meet a specification",
};
const SURVEYS = { choices: "Analyse choices that people have made", rankings: "Analyse rankings that people have made" };
const LIMITS = { space: { lo: "From", hi: "To", step: "Step", fixed: "Held at", price: "Price of 1" }, pool: { fixed: "Held at" } };
const HINTS = {
  choose: "A shared copy or a report holds the names and what is learned from. What is only shown stays here.",
  space: "Mark what you measure as an output. Hold an input that is not yours to choose, such as the age at testing.",
  pool: "Mark what you measure as an output. Rows in which it is blank are the ones still to try.",
};

export function formView({ file, rows, name, earlier, continues, losses, goal, columns }, change) {
  const limits = Object.entries(LIMITS[goal] ?? {});

  function limitBox(column, k, part, header) {
    if (!(part in (column.limits ?? {}))) return null;
    const [label, value] = [`${column.name}: ${header}`, column.limits[part]];
    const set = (value) => change("limit", { column: k, part, value });
    if (column.choices) return select(label, [[null, "free"], ...column.choices], value, set);
    return input("number", label, { step: "any", value, onchange: ({ target }) => set(target.value === "" ? null : target.valueAsNumber) });
  }

  const roleMenu = ({ name, roles, role }, column) => select(`Use of ${name}`, roles, role, (role) => change("role", { column, role }));
  const cells = columns.map((column, k) => [
    h("b", column.name),
    [column.examples, column.blanks > 0 && h("span.pw-muted", ` (${column.blanks} blank)`)],
    roleMenu(column, k),
    ...limits.map(([part, header]) => limitBox(column, k, part, header)),
  ]);
  const named = field(input("text", "New study", { value: name, onchange: ({ target }) => change("name", { name: target.value }) }));
  const apart = earlier && !continues && `With another goal, other inputs or other outputs this is a new study. ${earlier} stays as it is.`;
  const body = [
    h("div.pw-row", [
      menu("I want to", Object.entries({ ...GOALS, ...(file && SURVEYS) }), goal, (goal) => change("goal", { goal })),
      continues ? h("span", "It goes on with the study ", h("b", earlier), ".") : named,
    ]),
    goal in HINTS && table("Columns", ["Column", "First values", "Understood as", ...limits.map(([, header]) => header)], cells),
    h("p.pw-muted", apart || (HINTS[goal] ?? "You will see how each column is read, and can change that, before anything is recorded.")),
    losses && notice(losses),
  ];
  return { title: `${file ?? earlier}: ${rows}`, body };
}
