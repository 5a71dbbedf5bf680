"""How a title or a heading says that there is no such page, in the web's commonest languages."""

import re

# One part of the title must be such a phrase and nothing more: “Module not found” is an article.
_PHRASES = {
    "en": r"(?:(?:the|this|that|requested) )*(?:(?:web ?)?page|product|article|item|post|file"
    r"|content|document|resource|url|category|listing|job|event)(?: you .{3,30}?)?"
    r" (?:(?:was |is )?not found|(?:can.?t|cannot|could ?n.?t|could not) be found"
    r"|(?:does ?n.?t|does not|no longer) exists?|is no longer available)|not found|nothing found"
    r"|we (?:can.?t|cannot|could ?n.?t|could not) find (?:that|this|the) page.{0,30}",
    "es": r"(?:la |esta )?(?:página|producto|artículo) no (?:encontrad[ao]|existe|se ha encontrado)"
    r"|no se (?:ha encontrado|encontró|encuentra) la página",
    "de": r"(?:die(?:se)? )?(?:seite|datei|artikel|produkt) (?:wurde |konnte )?(?:leider )?"
    r"(?:nicht gefunden(?: werden)?|existiert nicht(?: mehr)?)|nicht gefunden",
    "ja": r"(?:お探しの|指定された)?(?:ページ|商品|記事)[がは]?"
    r"(?:見つかりません(?:でした)?|存在しません)",
    "fr": r"(?:la |cette )?(?:page|produit|article) (?:est )?"
    r"(?:introuvable|non trouvée?|inexistante"
    r"|n.existe (?:pas|plus))",
    "pt": r"(?:a |esta )?(?:página|produto|artigo) não (?:foi )?(?:encontrad[ao]|existe)",
    "ru": r"(?:такая |такой |запрашиваемая )?(?:страниц[аы]|товар|документ)"
    r" не (?:найден[а]?|существует)"
    r"|ничего не найдено",
    "it": r"(?:la |questa )?(?:pagina|prodotto|articolo) non (?:è stata )?(?:trovat[ao]|esiste)",
    "nl": r"(?:de |deze )?(?:pagina|product) (?:is )?(?:niet gevonden|bestaat niet(?: meer)?)",
    "pl": r"(?:strona|produkt) nie (?:została? )?(?:(?:od|z)nalezion[ay]|istnieje)"
    r"|nie (?:od|z)naleziono(?: strony| produktu)?",
    "tr": r"(?:aradığınız )?(?:sayfa|ürün) bulunamad[ıi]",
    "zh": r"(?:您访问的|该)?(?:页面|頁面|网页|網頁|商品)(?:不存在|未找到|没有找到|找不到了?)"
    r"|(?:找不到|未找到)(?:该|此)?(?:页面|頁面|网页|網頁)",
    "fa": r"صفحه(?: مورد ?نظر(?: شما)?)? (?:پیدا|یافت) نشد",
    "vi": r"không tìm thấy(?: trang| sản phẩm)?|trang không tồn tại",
    "id": r"(?:halaman|laman|produk) (?:tidak|tak) (?:dapat )?ditemukan",
    "cs": r"str[aá]nka (?:nebyla nalezena|nenalezena|neexistuje|sa nenašla|nenájdená)",
    "ko": r"(?:요청하신 )?페이지를 찾을 수 없(?:습니다|음)",
    "uk": r"(?:сторінк[ауи]|товар) не (?:знайден[оа]|існує)",
    "hu": r"(?:az? )?(?:keresett )?oldal nem található",
    "ar": r"(?:هذه )?الصفحة (?:المطلوبة )?غير موجودة|لم يتم العثور على الصفحة",
    "sv": r"sid[ae]n (?:kunde inte hittas|hittades inte|finns inte|(?:blev |ble )?ikke fun[dn]et)",
    "ro": r"pagin[aă] (?:nu a fost găsită|negăsită|nu există)",
    "el": r"(?:η )?σελίδα δεν? βρέθηκε",
    "th": r"ไม่พบหน้า.{0,20}",
    "he": r"ה(?:דף|עמוד) (?:המבוקש )?לא נמצא",
    "fi": r"sivua ei löy(?:dy|tynyt)",
}
_ERROR = (
    r"error|erreur|errore|erro|fehler|fout|błąd|chyba|hata|ошибка|помилка|oo+ps|[ouh]+ps|whoops|sorry"
    r"|désolé|lo sentimos|извините|к сожалению|抱歉|对不起"
)
_TRIMMING = rf"(?:[\W_]|404|{_ERROR})*+"
_PART = re.compile(rf"(?=.*404){_TRIMMING}|{_TRIMMING}(?:{'|'.join(_PHRASES.values())}){_TRIMMING}")
_BETWEEN_PARTS = re.compile(r"\s*[|–—·»｜]\s*| - |:+ ")
_IN_ADDRESS = re.compile(r"/(?:404|(?:page-)?not-found)(?:\.html)?/?$")


def says_not_found(text: str | None) -> bool:
    """`text` may also be an address."""
    start = (text or "")[:300].lower()
    return any(map(_PART.fullmatch, _BETWEEN_PARTS.split(start))) or bool(_IN_ADDRESS.search(start))
