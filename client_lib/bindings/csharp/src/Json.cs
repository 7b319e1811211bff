// The JSON of the directory's requests and answers. .NET Standard 2.0 has none without reflection.
using System;
using System.Collections;
using System.Collections.Generic;
using System.Globalization;
using System.Linq;
using System.Text;

namespace Tickwire
{
    /// <summary>A value is null, a bool, a double, a string, a list or a dictionary.</summary>
    internal sealed class Json
    {
        const int MaxDepth = 520; // more than a label of 1,023 bytes can have

        readonly string text;
        int at;

        Json(string text) => this.text = text;

        public static object Parse(string text) => new Json(text).ReadValue(0);

        /// <summary>Also takes any type of number, and any collection.</summary>
        public static string Write(object value, int depth = 0)
        {
            TypeCode type = Convert.GetTypeCode(value);
            if (depth > MaxDepth)
                throw new ArgumentException("a setting or a filter is nested too deeply");
            if (value is bool)
                return (bool)value ? "true" : "false";
            if (value is string || value is Enum)
                return $"\"{string.Concat(value.ToString().Select(Escape))}\"";
            if (type >= TypeCode.SByte && type <= TypeCode.Decimal)
                return WriteNumber((IFormattable)value);
            if (value is IDictionary map)
                return "{" + string.Join(",", map.Keys.Cast<object>().Select(
                    key => Write($"{key}") + ":" + Write(map[key], depth + 1))) + "}";
            if (value is IEnumerable items)
                return "[" + string.Join(
                    ",", items.Cast<object>().Select(item => Write(item, depth + 1))) + "]";
            throw new ArgumentException($"a setting or a filter cannot be '{value ?? "null"}'");
        }

        static string Escape(char letter) =>
            letter < ' ' || letter == '"' || letter == '\\' ? $"\\u{(int)letter:x4}" : $"{letter}";

        static string WriteNumber(IFormattable number)
        {
            string format = number is float || number is double ? "R" : null;
            string digits = number.ToString(format, CultureInfo.InvariantCulture);
            return char.IsDigit(digits[digits.Length - 1])
                ? digits
                : throw new ArgumentException($"a setting or a filter cannot be {digits}");
        }

        object ReadValue(int depth)
        {
            Expect(depth <= MaxDepth);
            if (Take("{"))
                return ReadMembers(depth + 1);
            if (Take("["))
                return ReadItems(depth + 1);
            if (Take("\""))
                return ReadString();
            if (Take("true"))
                return true;
            if (Take("false"))
                return false;
            return Take("null") ? null : (object)ReadNumber();
        }

        Dictionary<string, object> ReadMembers(int depth)
        {
            var members = new Dictionary<string, object>();
            while (!Take("}"))
            {
                Expect((members.Count == 0 || Take(",")) && Take("\""));
                string key = ReadString();
                Expect(Take(":"));
                members[key] = ReadValue(depth);
            }
            return members;
        }

        List<object> ReadItems(int depth)
        {
            var items = new List<object>();
            while (!Take("]"))
            {
                Expect(items.Count == 0 || Take(","));
                items.Add(ReadValue(depth));
            }
            return items;
        }

        string ReadString()
        {
            var read = new StringBuilder();
            for (char next; (next = Next()) != '"';)
                read.Append(next == '\\' ? ReadEscape() : next);
            return read.ToString();
        }

        char ReadEscape()
        {
            char letter = Next();
            if (letter == 'u')
                return (char)Convert.ToUInt16($"{Next()}{Next()}{Next()}{Next()}", 16);
            int control = "bfnrt".IndexOf(letter);
            return control < 0 ? letter : "\b\f\n\r\t"[control];
        }

        double ReadNumber()
        {
            int start = at;
            while (at < text.Length && "+-.0123456789Ee".IndexOf(text[at]) >= 0)
                at++;
            return double.Parse(text.Substring(start, at - start), CultureInfo.InvariantCulture);
        }

        char Next()
        {
            Expect(at < text.Length);
            return text[at++];
        }

        bool Take(string token)
        {
            while (at < text.Length && text[at] <= ' ')
                at++;
            bool isNext = string.CompareOrdinal(text, at, token, 0, token.Length) == 0;
            at += isNext ? token.Length : 0;
            return isNext;
        }

        void Expect(bool holds)
        {
            if (!holds)
                throw new FormatException($"the server's JSON is wrong at character {at}");
        }
    }
}
