"""Which role a speaker's label stands for, in logs and transcripts that people make."""

import re
import unicodedata
from functools import lru_cache

from parsers.records import Role

_LABELS: dict[Role, str] = {
    "user": "user|human|you|me|q|question|prompt|prompter|customer|client|benutzer|nutzer|du|ich"
    "|utilisateur|vous|moi|usuario|usuário|tú|você|utente|gebruiker|użytkownik|пользователь|вы"
    "|用户|用戶|我|ユーザー|あなた|사용자",
    "assistant": "assistant|ai|ai assistant|a|answer|response|bot|chatbot|agent|model|llm|assistent"
    "|asistente|assistente|asystent|ki|ia|ассистент|助手|アシスタント|어시스턴트",
    "system": "system|developer|system prompt",
    "tool": "tool|function|observation|plugin|tool result|tool_result|function_response|ipython",
}
_ROLES = {label: role for role, labels in _LABELS.items() for label in labels.split("|")}
# A product, perhaps with its version: "GPT-4o mini", "Claude 3.5 Sonnet".
_MODEL = (
    r"(?:(?:google|github|microsoft) )?"
    r"(?:chatgpt|gpt|claude|gemini|bard|bing|copilot|grok|llama|mistral|deepseek|qwen|perplexity"
    r"|cursor|codex|goose|o[134])(?:[-\d][\w.:-]*)?"
    r"(?: (?:\d[\w.]*|code|ai|opus|sonnet|haiku|pro|flash|mini|turbo))*"
)


@lru_cache(maxsize=256)
def role_of(label: str) -> Role | None:
    label = unicodedata.normalize("NFKC", label).strip().rstrip(".:").lower()
    if len(label) > 60:
        return None
    return _ROLES.get(label) or ("assistant" if re.fullmatch(_MODEL, label) else None)
