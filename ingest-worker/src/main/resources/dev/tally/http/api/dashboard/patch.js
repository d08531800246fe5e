// Changes only what differs, so that the focus, a selection and an open menu outlast a refresh.

/** An element with a key is followed when it moves among its siblings. */
const keyOf = (node) => `${node.nodeName} ${node.dataset?.key ?? ''}`;

const isInUse = (node) => node.contains(document.activeElement) || node.contains(getSelection().anchorNode);

export function patchChildren(parent, wanted) {
  const unused = Map.groupBy(parent.childNodes, keyOf);
  const nodes = wanted.map((node) => patch(unused.get(keyOf(node))?.shift(), node));
  [...unused.values()].flat().forEach((node) => node.remove());
  if (nodes.every((node, index) => node === parent.childNodes[index])) return;
  // A node that is moved loses the focus, so the others move around it.
  const fixed = nodes.findIndex(isInUse);
  if (fixed < 0) return parent.replaceChildren(...nodes);
  nodes[fixed].before(...nodes.slice(0, fixed));
  nodes[fixed].after(...nodes.slice(fixed + 1));
}

function patch(node, wanted) {
  if (!node) return wanted;
  if (node instanceof Text) {
    if (node.data !== wanted.data) node.data = wanted.data;
    return node;
  }
  const { value } = wanted;
  for (const name of node.getAttributeNames()) if (!wanted.hasAttribute(name)) node.removeAttribute(name);
  for (const each of wanted.attributes) if (node.getAttribute(each.name) !== each.value) node.setAttribute(each.name, each.value);
  patchChildren(node, [...wanted.childNodes]);
  if (node instanceof HTMLSelectElement && node.value !== value) node.value = value;
  return node;
}
