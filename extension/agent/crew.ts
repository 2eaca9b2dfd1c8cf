import type { Crew, CrewDeps } from "./ports";

export type { Crew, CrewDeps };
export declare function createCrew(deps: CrewDeps): Crew;
