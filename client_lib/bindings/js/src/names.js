// C and the directory's JSON write names in snake case, and JavaScript in camel case.

/** @param {string} name */
export const camelCase = (name) => name.replace(/_(.)/g, (_, letter) => letter.toUpperCase());

/** @param {string} name */
const snakeCase = (name) => name.replace(/[A-Z]/g, (letter) => `_${letter.toLowerCase()}`);

/**
 * Nested objects keep their keys, which are the game's own.
 * @param {(name: string) => string} rename
 * @returns {(object: object) => Record<string, any>}
 */
const renameKeys = (rename) => (object) =>
  Object.fromEntries(Object.entries(object).map(([key, value]) => [rename(key), value]));

export const withCamelCaseKeys = renameKeys(camelCase);
export const withSnakeCaseKeys = renameKeys(snakeCase);
