"""Rationales assembled from model-written phrases."""

import numpy as np

# For each reason, the phrases that support and the phrases that block.
_PHRASES = {
    "price_value": (
        "the price is reasonable; it fits my monthly budget; good value for a 50 ml pack; "
        "it costs less than what I pay now; I can afford to rebuy it; seems worth the money; "
        "the price is fair for what you get; not heavy on the pocket",
        "it is too expensive; the price is too high for 50 ml; I can't spend that every month; "
        "there are cheaper ones that do the same job; it is way out of my budget; "
        "feels overpriced; too costly for something I finish in weeks; not worth that much money",
    ),
    "proof_trust": (
        "the test results make it believable; I trust the SPF claim; it has proper testing behind "
        "it; the claims sound genuine; the proof they give is convincing; "
        "I like that they show evidence; being tested gives me confidence",
        "I doubt it really gives SPF 50; every brand makes these claims; I don't see enough proof; "
        "the claims sound exaggerated; who knows if those tests are real; "
        "I need real evidence before I believe it; the promises are hard to believe",
    ),
    "natural_orientation": (
        "I love the Ayurvedic ingredients; I prefer natural products; turmeric is what my mother "
        "always used; herbal things appeal to me; the plant-based formula is a plus; "
        "nice to see traditional ingredients",
        "I am not a fan of herbal products; Ayurveda is not my thing for sun care; "
        "I'd rather have science than kitchen herbs; the natural angle puts me off; "
        "herbal creams have never worked for me; I have no faith in Ayurvedic sunscreens",
    ),
    "premium_kbeauty": (
        "I love Korean skincare; it sounds luxurious; K-beauty is always a step ahead; "
        "it has a premium image that I like; I want to try the Korean trend; "
        "it would feel like a classy treat",
        "the Korean thing is just hype; I am tired of the K-beauty trend; too fancy for me; "
        "the luxury image does nothing for me; it is only riding the Korean craze; "
        "imported glamour doesn't impress me",
    ),
    "local_fit": (
        "it is made for Indian skin; it should cope with our humidity; right for the summers here; "
        "finally something for brown skin tones; it suits our weather; "
        "they understand Indian conditions",
        "I don't think it suits Indian skin; it won't survive our heat; not meant for this humid "
        "climate; it may not match darker Indian skin tones; the monsoon here would wash it off; "
        "it doesn't seem right for our weather",
    ),
    "sensory_routine_fit": (
        "the light texture sounds great; no white cast is a big plus; it would sit well under "
        "makeup; I like that it is not greasy; it absorbs fast so mornings are easy; "
        "easy to fit into my routine; sounds comfortable to wear all day",
        "it will probably feel sticky; I expect a white cast anyway; sounds too heavy for daily "
        "wear; it would make my face oily; it might pill under my makeup; "
        "I dislike that kind of texture; one more fussy step in my routine",
    ),
    "safety_trust": (
        "it seems gentle on sensitive skin; it feels safe to use every day; I like that it avoids "
        "harsh chemicals; it shouldn't break me out; no worry about side effects; "
        "it looks unlikely to irritate",
        "I am scared it will cause breakouts; it could irritate my sensitive skin; I worry about "
        "side effects; I might be allergic to something in it; not sure it is safe long term; "
        "new formulas give me rashes",
    ),
    "purchase_intention": (
        "I would buy it; I'd order one to try; it is going in my cart; I will surely purchase it",
        "I would not buy it; I'll skip this one; I won't be purchasing; I'd leave it on the shelf",
    ),
    "general_liking": (
        "overall I like it; looks like a nice product; really good concept; it appeals to me",
        "overall I don't like it; not impressed; it does not appeal to me; a weak product overall",
    ),
}
_NO_REASON = ["Not sure", "Can't say", "It's a sunscreen", "No particular reason", "Need to think"]
_OPENERS = ["", "", "", "", "Honestly ", "I feel ", "For me ", "Well, "]
_AGREEING = [" and ", ", also ", ". ", ". Plus ", ", "]
_OPPOSING = [" but ", ". However, ", ", though "]


def write_rationale(signs: dict[str, int], rng: np.random.Generator) -> str:
    """One clause for each active reason, supports together and objections together."""
    active = [str(name) for name in rng.permutation(list(signs)) if signs[name]]
    if not active:
        return str(rng.choice(_NO_REASON))
    leading = signs[active[0]]
    active.sort(key=lambda name: signs[name] != leading)
    text, previous = str(rng.choice(_OPENERS)), 0
    for name in active:
        sign = signs[name]
        if previous:
            text += str(rng.choice(_AGREEING if sign == previous else _OPPOSING))
        clause = str(rng.choice(_PHRASES[name][sign < 0].split("; ")))
        text += clause[0].upper() + clause[1:] if not text or text.endswith(". ") else clause
        previous = sign
    return text.lower() if rng.random() < 0.15 else text + "."
