// The light parts of the provider library. The build makes this one bundle, which loads on first use.
export { calculateCost } from "@earendil-works/pi-ai/models";
export { ANTHROPIC_MODELS } from "@earendil-works/pi-ai/providers/anthropic.models";
export { DEEPSEEK_MODELS } from "@earendil-works/pi-ai/providers/deepseek.models";
export { GOOGLE_MODELS } from "@earendil-works/pi-ai/providers/google.models";
export { MISTRAL_MODELS } from "@earendil-works/pi-ai/providers/mistral.models";
export { MOONSHOTAI_MODELS } from "@earendil-works/pi-ai/providers/moonshotai.models";
export { OPENAI_MODELS } from "@earendil-works/pi-ai/providers/openai.models";
export { ZAI_MODELS } from "@earendil-works/pi-ai/providers/zai.models";
export { getOverflowPatterns } from "@earendil-works/pi-ai/utils/overflow";
export { SseDecoder } from "@earendil-works/pi-ai/utils/sse";
export { normalizeContext } from "@earendil-works/pi-ai/utils/transcript";
export { EnvHttpProxyAgent, Pool } from "undici";
