import java.nio.ByteBuffer;
import java.nio.CharBuffer;
import java.nio.charset.CharsetDecoder;
import java.nio.charset.CharsetEncoder;
import java.nio.charset.StandardCharsets;
import java.time.Instant;
import java.time.LocalDate;
import java.util.HexFormat;
import java.util.Locale;
import java.util.UUID;
import java.util.regex.Pattern;

/** Strings, builders, charsets, and numbers as text. */
class Text extends Group {
    static final String SENTENCE = "Pack my box with five dozen liquor jugs, and send it to room 101 before noon on Friday.";

    final String[] words = {"alpha", "be", "gamma-ray", "delta force one"};
    final String[] plain = {SENTENCE, new String(SENTENCE.toCharArray())};
    final String[] wide = {SENTENCE + "\u20ac", SENTENCE + "\u20ac".repeat(2)};

    @Override
    void measure() throws Throwable {
        building();
        scanning();
        charsets();
        numbers();
    }

    private void building() throws Throwable {
        StringBuilder reused = new StringBuilder();
        char[] letters = SENTENCE.toCharArray();
        time("concat-two", n -> { for (int i = 0; i < n; i++) escaped = words[i & 3] + words[i >> 2 & 3]; return n; });
        time("concat-numbers", n -> {
            for (int i = 0; i < n; i++) escaped = "x=" + i + ", y=" + (i * 31L) + '.';
            return n;
        });
        time("concat-wide", n -> { for (int i = 0; i < n; i++) escaped = wide[i & 1] + i; return n; });
        time("concat-double", n -> { for (int i = 0; i < n; i++) escaped = "t=" + (i & 255) * 0.25; return n; });
        time("builder-chain", n -> {
            for (int i = 0; i < n; i++) {
                escaped = new StringBuilder().append(words[i & 3]).append(':').append(i).toString();
            }
            return n;
        });
        time("builder-growing", n -> {
            for (int i = 0; i < n; i++) {
                escaped = new StringBuilder().append(words[i & 3]).append(plain[i & 1]).append(i).toString();
            }
            return n;
        });
        time("builder-reused", n -> {
            long s = 0;
            for (int i = 0; i < n; i++) {
                reused.setLength(0); s += reused.append(words[i & 3]).append(i).append(' ').length();
            }
            return s;
        });
        time("builder-chars", n -> {
            long s = 0;
            for (int i = 0; i < n; i++) {
                reused.setLength(0); for (char c : letters) reused.append(c); s += reused.length();
            }
            return s;
        });
        time("builder-char-array", n -> {
            long s = 0;
            for (int i = 0; i < n; i++) { reused.setLength(0); s += reused.append(letters).length(); }
            return s;
        });
        time("builder-range", n -> {
            long s = 0;
            for (int i = 0; i < n; i++) { reused.setLength(0); s += reused.append(plain[i & 1], 3, 70).length(); }
            return s;
        });
        time("builder-insert", n -> {
            for (int i = 0; i < n; i++) escaped = new StringBuilder(plain[i & 1]).insert(4, i).reverse();
            return n;
        });
        time("buffer-chain", n -> {
            for (int i = 0; i < n; i++) {
                escaped = new StringBuffer().append(words[i & 3]).append(':').append(i).toString();
            }
            return n;
        });
        time("join", n -> { for (int i = 0; i < n; i++) escaped = String.join(", ", words); return n; });
        time("repeat", n -> { for (int i = 0; i < n; i++) escaped = words[i & 3].repeat(12); return n; });
        time("from-chars", n -> { for (int i = 0; i < n; i++) escaped = new String(letters); return n; });
        time("to-chars", n -> { for (int i = 0; i < n; i++) escaped = plain[i & 1].toCharArray(); return n; });
        time("wide-to-chars", n -> { for (int i = 0; i < n; i++) escaped = wide[i & 1].toCharArray(); return n; });
        char[] wideLetters = wide[0].toCharArray();
        time("wide-from-chars", n -> { for (int i = 0; i < n; i++) escaped = new String(wideLetters); return n; });
        time("substring", n -> { for (int i = 0; i < n; i++) escaped = plain[i & 1].substring(i & 7, 20); return n; });
        time("wide-substring", n -> {
            for (int i = 0; i < n; i++) escaped = wide[i & 1].substring(i & 7, 60);
            return n;
        });
    }

    private void scanning() throws Throwable {
        Pattern digits = Pattern.compile("[a-z]+ (\\d+)");
        time("equals", n -> {
            long s = 0;
            for (int i = 0; i < n; i++) s += plain[i & 1].equals(plain[0]) ? 1 : 0;
            return s;
        });
        time("equals-short", n -> {
            long s = 0;
            for (int i = 0; i < n; i++) s += words[i & 3].equals(words[i >> 2 & 3]) ? 1 : 0;
            return s;
        });
        time("equals-ignoring-case", n -> {
            long s = 0;
            for (int i = 0; i < n; i++) s += plain[1].equalsIgnoreCase(plain[i & 1]) ? 1 : 0;
            return s;
        });
        time("compare", n -> {
            long s = 0;
            for (int i = 0; i < n; i++) s += plain[i & 1].compareTo(plain[0]);
            return s;
        });
        time("compare-short", n -> {
            long s = 0;
            for (int i = 0; i < n; i++) s += words[i & 3].compareTo(words[i >> 2 & 3]);
            return s;
        });
        time("compare-mixed", n -> {
            long s = 0;
            for (int i = 0; i < n; i++) s += plain[i & 1].compareTo(wide[0]) + wide[0].compareTo(plain[i & 1]);
            return s;
        });
        time("starts-with", n -> {
            long s = 0;
            for (int i = 0; i < n; i++) s += plain[i & 1].startsWith("Pack my box with") ? 1 : 0;
            return s;
        });
        time("index-of-char", n -> {
            long s = 0;
            for (int i = 0; i < n; i++) s += plain[i & 1].indexOf('F');
            return s;
        });
        time("index-of-char-near", n -> {
            long s = 0;
            for (int i = 0; i < n; i++) s += words[i & 3].indexOf('a');
            return s;
        });
        time("last-index-of", n -> {
            long s = 0;
            for (int i = 0; i < n; i++) s += plain[i & 1].lastIndexOf('P');
            return s;
        });
        time("contains", n -> {
            long s = 0;
            for (int i = 0; i < n; i++) s += plain[i & 1].contains("noon") ? 1 : 0;
            return s;
        });
        time("wide-contains", n -> {
            long s = 0;
            for (int i = 0; i < n; i++) s += wide[i & 1].contains("noon") ? 1 : 0;
            return s;
        });
        time("char-at", n -> {
            long s = 0;
            for (int i = 0; i < n; i++) for (int k = 0; k < 80; k++) s += plain[i & 1].charAt(k);
            return s;
        });
        time("wide-char-at", n -> {
            long s = 0;
            for (int i = 0; i < n; i++) for (int k = 0; k < 80; k++) s += wide[i & 1].charAt(k);
            return s;
        });
        time("classify", n -> {
            long s = 0;
            for (int i = 0; i < n; i++) {
                for (int k = 0; k < 80; k++) s += Character.isLetterOrDigit(plain[i & 1].charAt(k)) ? 1 : 0;
            }
            return s;
        });
        time("whitespace", n -> {
            long s = 0;
            for (int i = 0; i < n; i++) {
                for (int k = 0; k < 80; k++) s += Character.isWhitespace(plain[i & 1].charAt(k)) ? 1 : 0;
            }
            return s;
        });
        time("code-points", n -> {
            long s = 0;
            for (int i = 0; i < n; i++) s += wide[i & 1].codePoints().sum();
            return s;
        });
        time("hash-of-new", n -> {
            long s = 0;
            for (int i = 0; i < n; i++) s += plain[i & 1].substring(1).hashCode();
            return s;
        });
        time("upper-case", n -> {
            for (int i = 0; i < n; i++) escaped = plain[i & 1].toUpperCase(Locale.ROOT);
            return n;
        });
        time("replace-char", n -> { for (int i = 0; i < n; i++) escaped = plain[i & 1].replace(' ', '_'); return n; });
        time("replace-text", n -> {
            for (int i = 0; i < n; i++) escaped = plain[i & 1].replace("five", "six");
            return n;
        });
        time("strip", n -> { for (int i = 0; i < n; i++) escaped = words[i & 3].strip(); return n; });
        time("split", n -> { for (int i = 0; i < n; i++) escaped = plain[i & 1].split(","); return n; });
        time("match", n -> {
            long s = 0;
            for (int i = 0; i < n; i++) s += digits.matcher(plain[i & 1]).find() ? 1 : 0;
            return s;
        });
        time("switch", n -> {
            long s = 0;
            for (int i = 0; i < n; i++) {
                s += switch (words[i & 3]) { case "alpha" -> 1; case "be" -> 2; case "gamma-ray" -> 3; default -> 4; };
            }
            return s;
        });
        time("intern", n -> { for (int i = 0; i < n; i++) escaped = plain[i & 1].intern(); return n; });
    }

    private void charsets() throws Throwable {
        byte[] ascii = SENTENCE.getBytes(StandardCharsets.UTF_8), mixed = wide[1].getBytes(StandardCharsets.UTF_8);
        String accented = SENTENCE.replace('e', '\u00e9'), han = "\u6f22\u5b57".repeat(40);
        byte[] hanBytes = han.getBytes(StandardCharsets.UTF_8), accentedBytes = accented.getBytes(StandardCharsets.UTF_8);
        CharsetEncoder encoder = StandardCharsets.UTF_8.newEncoder();
        CharsetDecoder decoder = StandardCharsets.UTF_8.newDecoder();
        CharBuffer chars = CharBuffer.wrap(SENTENCE.toCharArray()), decoded = CharBuffer.allocate(200);
        ByteBuffer bytes = ByteBuffer.wrap(mixed), encoded = ByteBuffer.allocate(200);
        time("encode-ascii", n -> {
            for (int i = 0; i < n; i++) escaped = plain[i & 1].getBytes(StandardCharsets.UTF_8);
            return n;
        });
        time("encode-accented", n -> {
            for (int i = 0; i < n; i++) escaped = accented.getBytes(StandardCharsets.UTF_8);
            return n;
        });
        time("encode-mixed", n -> {
            for (int i = 0; i < n; i++) escaped = wide[i & 1].getBytes(StandardCharsets.UTF_8);
            return n;
        });
        time("encode-han", n -> {
            for (int i = 0; i < n; i++) escaped = han.getBytes(StandardCharsets.UTF_8);
            return n;
        });
        time("encode-utf16", n -> {
            for (int i = 0; i < n; i++) escaped = plain[i & 1].getBytes(StandardCharsets.UTF_16LE);
            return n;
        });
        time("decode-ascii", n -> {
            for (int i = 0; i < n; i++) escaped = new String(ascii, StandardCharsets.UTF_8);
            return n;
        });
        time("decode-accented", n -> {
            for (int i = 0; i < n; i++) escaped = new String(accentedBytes, StandardCharsets.UTF_8);
            return n;
        });
        time("decode-mixed", n -> {
            for (int i = 0; i < n; i++) escaped = new String(mixed, StandardCharsets.UTF_8);
            return n;
        });
        time("decode-han", n -> {
            for (int i = 0; i < n; i++) escaped = new String(hanBytes, StandardCharsets.UTF_8);
            return n;
        });
        time("encoder", n -> {
            for (int i = 0; i < n; i++) escaped = encoder.reset().encode(chars.clear(), encoded.clear(), true);
            return n;
        });
        time("decoder", n -> {
            for (int i = 0; i < n; i++) escaped = decoder.reset().decode(bytes.clear(), decoded.clear(), true);
            return n;
        });
    }

    private void numbers() throws Throwable {
        String[] integers = {"7", "-1234", "98765432", "2147483647"}, reals = {"1.5", "-0.001", "6.02e23", "3.14159265"};
        UUID id = new UUID(0x0123456789abcdefL, 42);
        byte[] digest = new byte[32];
        time("int-to-text", n -> { for (int i = 0; i < n; i++) escaped = Integer.toString(i * 7919); return n; });
        time("long-to-text", n -> {
            for (int i = 0; i < n; i++) escaped = Long.toString(i * 0x9e3779b97f4a7c15L);
            return n;
        });
        time("hex", n -> { for (int i = 0; i < n; i++) escaped = Integer.toHexString(i * 7919); return n; });
        time("float-to-text", n -> {
            for (int i = 0; i < n; i++) escaped = Float.toString((i & 1023) / 3f);
            return n;
        });
        time("parse-int", n -> {
            long s = 0;
            for (int i = 0; i < n; i++) s += Integer.parseInt(integers[i & 3]);
            return s;
        });
        time("parse-long", n -> {
            long s = 0;
            for (int i = 0; i < n; i++) s += Long.parseLong(integers[i & 3]);
            return s;
        });
        time("parse-double", n -> {
            double s = 0;
            for (int i = 0; i < n; i++) s += Double.parseDouble(reals[i & 3]);
            return (long) s;
        });
        time("format", n -> { for (int i = 0; i < n; i++) escaped = String.format("%5d %.2f", i, 0.5); return n; });
        time("uuid", n -> { for (int i = 0; i < n; i++) escaped = UUID.fromString(id.toString()); return n; });
        time("hex-format", n -> { for (int i = 0; i < n; i++) escaped = HexFormat.of().formatHex(digest); return n; });
        time("date", n -> {
            for (int i = 0; i < n; i++) escaped = LocalDate.ofEpochDay(i & 0xffff).toString();
            return n;
        });
        time("instant", n -> {
            for (int i = 0; i < n; i++) escaped = Instant.parse("2020-02-29T12:00:00Z");
            return n;
        });
    }
}
