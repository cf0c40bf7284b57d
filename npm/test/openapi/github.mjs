// GitHub's description, which `scripts/github-openapi.sh` fetches.

import { readFileSync } from "node:fs";

const path = process.env.GITHUB_OPENAPI;

export const githubIsMissing = !path && "GITHUB_OPENAPI is not set; use make";
export const readGitHub = () => readFileSync(path, "utf8");

export const operationsOf = ({ paths }) =>
  Object.entries(paths).flatMap(([pathName, item]) =>
    Object.entries(item)
      .filter(([, operation]) => operation.operationId)
      .map(([method, operation]) => ({ pathName, method, operation })),
  );
