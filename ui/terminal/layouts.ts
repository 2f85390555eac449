const LATIN = 'qwertyuiopasdfghjklzxcvbnm';

/** What each layout has on those keys, in that order. A space stands for a key with no letter of its own. */
const LAYOUTS = {
  russian: 'йцукенгшщзфывапролдячсмить',
  ukrainian: '           і              ',
  belarusian: '        ў                 ',
  greek: ' ςερτυθιοπασδφγηξκλζχψωβνμ',
  hebrew: '  קראטוןםפשדגכעיחלךזסבהנמצ',
  arabic: 'ضصثقفغعهخحشسيبلاتنمئءؤر ىة',
  korean: 'ㅂㅈㄷㄱㅅㅛㅕㅑㅐㅔㅁㄴㅇㄹㅎㅗㅓㅏㅣㅋㅌㅊㅍㅠㅜㅡ',
};

/** The Latin letter on the key that types this one, in the same case. Any other character comes back as it is. */
export function latinByPosition(code: number): number {
  if (code < 0x370 || code > 0xffff) return code;
  const typed = String.fromCharCode(code);
  const letter = typed.toLowerCase();
  const latin =
    LATIN[
      Object.values(LAYOUTS)
        .find((keys) => keys.includes(letter))
        ?.indexOf(letter) ?? -1
    ];
  return latin ? (letter === typed ? latin : latin.toUpperCase()).charCodeAt(0) : code;
}
