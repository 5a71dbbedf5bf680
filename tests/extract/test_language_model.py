"""The mapped model must answer as the library's own does."""

from py3langid.langid import MODEL_FILE, LanguageIdentifier

from superspider.extract.language_model import classify

TEXTS = (
    "Teið okkar vex hátt uppi í fjöllunum, þar sem við tínum það á hverju vori.",
    "Chai yetu inalimwa milimani, ambako tunaichuma kwa mikono kila mwaka.",
    "Наш чай растёт высоко в горах, где мы собираем его вручную.",
    "私たちのお茶は山の高いところで育ちます。",
    "12345",
    "",
)


def test_it_gives_the_library_s_languages_and_probabilities():
    whole = LanguageIdentifier.from_model_file(MODEL_FILE, norm_probs=True)
    found = list(map(classify, TEXTS))
    assert [language for language, _ in found[:4]] == ["is", "sw", "ru", "ja"]
    assert found == list(map(classify, TEXTS)) == list(map(whole.classify, TEXTS))
