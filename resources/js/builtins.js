// The few newer built-ins that clips use and the older QuickJS lacks.
(() => {
  "use strict";
  const supply = (owner, name, value) => {
    if (!(name in owner)) Object.defineProperty(owner, name, { value, writable: true, configurable: true });
  };
  const TypedArray = Object.getPrototypeOf(Int8Array);

  for (const { prototype } of [Array, TypedArray, String]) {
    supply(prototype, "at", function (index) {
      const whole = Math.trunc(index) || 0;
      return this[whole < 0 ? whole + this.length : whole];
    });
  }
  for (const { prototype } of [Array, TypedArray]) {
    supply(prototype, "findLastIndex", function (test, self) {
      let index = this.length - 1;
      while (index >= 0 && !test.call(self, this[index], index, this)) index--;
      return index;
    });
    supply(prototype, "findLast", function (test, self) {
      return this[this.findLastIndex(test, self)];
    });
    supply(prototype, "toSorted", function (compare) {
      return this.slice().sort(compare);
    });
    supply(prototype, "toReversed", function () {
      return this.slice().reverse();
    });
    supply(prototype, "with", function (index, value) {
      const copy = this.slice();
      const whole = Math.trunc(index) || 0;
      const place = whole < 0 ? whole + copy.length : whole;
      if (!(place >= 0 && place < copy.length)) throw new RangeError("invalid array index");
      copy[place] = value;
      return copy;
    });
  }
  supply(Array.prototype, "toSpliced", function (...change) {
    const copy = this.slice();
    copy.splice(...change);
    return copy;
  });
  supply(Object, "hasOwn", (object, key) => Object.prototype.hasOwnProperty.call(object, key));

  supply(Map, "groupBy", (items, keyOf) => {
    const groups = new Map();
    Array.from(items).forEach((item, index) => {
      const key = keyOf(item, index);
      if (groups.has(key)) groups.get(key).push(item);
      else groups.set(key, [item]);
    });
    return groups;
  });
  supply(Object, "groupBy", (items, keyOf) => {
    const groups = Map.groupBy(items, (item, index) => String(keyOf(item, index)));
    return Object.setPrototypeOf(Object.fromEntries(groups), null);
  });

  const clone = (value, seen) => {
    if (typeof value === "function") throw new TypeError("a function cannot be cloned");
    if (typeof value !== "object" || value === null) return value;
    if (seen.has(value)) return seen.get(value);
    if (value instanceof TypedArray || value instanceof ArrayBuffer) return value.slice();
    if (value instanceof Date || value instanceof RegExp) return new value.constructor(value);
    const kind = [Map, Set, Array].find((candidate) => value instanceof candidate) || Object;
    const copy = new kind();
    seen.set(value, copy);
    if (kind === Map) value.forEach((item, key) => copy.set(clone(key, seen), clone(item, seen)));
    else if (kind === Set) value.forEach((item) => copy.add(clone(item, seen)));
    else for (const key of Object.keys(value)) copy[key] = clone(value[key], seen);
    return copy;
  };
  supply(globalThis, "structuredClone", (value) => clone(value, new Map()));

  const silence = () => {};
  supply(globalThis, "console", new Proxy({}, { get: () => silence }));
})();
