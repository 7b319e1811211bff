using System;
using System.Collections.Generic;
using System.Runtime.InteropServices;
using System.Text;

namespace Tickwire
{
    /// <summary>Converts between strings and C's text, which is UTF-8 ended by a NUL.</summary>
    internal static unsafe class Utf8
    {
        public static int Length(byte* text, int capacity = int.MaxValue)
        {
            int length = 0;
            while (text != null && length < capacity && text[length] != 0)
                length++;
            return length;
        }

        public static string Decode(byte* text) =>
            text == null ? "" : Encoding.UTF8.GetString(text, Length(text));

        /// <summary>C would silently end the text at a NUL.</summary>
        public static string Check(string text, string what)
        {
            if (text == null)
                throw new ArgumentNullException(what);
            if (text.IndexOf('\0') >= 0)
                throw new ArgumentException($"{what} cannot hold a NUL character");
            return text;
        }

        public static byte[] Encode(string text, string what) =>
            Encoding.UTF8.GetBytes(Check(text, what) + "\0");
    }

    /// <summary>Native memory that is freed all at once, or never.</summary>
    internal sealed unsafe class Allocations : IDisposable
    {
        readonly List<IntPtr> blocks = new List<IntPtr>();

        public byte* Copy(byte[] bytes)
        {
            IntPtr block = Marshal.AllocHGlobal(bytes.Length);
            blocks.Add(block);
            Marshal.Copy(bytes, 0, block, bytes.Length);
            return (byte*)block;
        }

        public byte* Zeros(int size) => Copy(new byte[size]);

        /// <summary>Null stays null.</summary>
        public byte* Text(string text, string what) =>
            text == null ? null : Copy(Utf8.Encode(text, what));

        public void Dispose() => blocks.ForEach(Marshal.FreeHGlobal);
    }

    /// <summary>
    /// Gives the same string for the same bytes, so that reading a name in every frame makes no
    /// garbage. Strings that have not been read for a whole generation are forgotten.
    /// </summary>
    internal sealed unsafe class StringCache
    {
        const int GenerationBytes = 1 << 20, OverheadBytes = 32;

        struct Entry
        {
            public byte[] Bytes;
            public string Text;
        }

        Dictionary<ulong, Entry> young = new Dictionary<ulong, Entry>();
        Dictionary<ulong, Entry> old = new Dictionary<ulong, Entry>();
        int youngBytes;

        public string Get(byte* text, int capacity = int.MaxValue)
        {
            int length = Utf8.Length(text, capacity);
            if (length == 0)
                return "";
            ulong hash = Hash(text, length);
            if (young.TryGetValue(hash, out Entry entry) && IsEqual(entry.Bytes, text, length))
                return entry.Text;
            if (!old.TryGetValue(hash, out entry) || !IsEqual(entry.Bytes, text, length))
            {
                entry.Text = Encoding.UTF8.GetString(text, length);
                entry.Bytes = new byte[length];
                Marshal.Copy((IntPtr)text, entry.Bytes, 0, length);
            }
            if (youngBytes > GenerationBytes)
                StartGeneration();
            young[hash] = entry;
            youngBytes += length + OverheadBytes;
            return entry.Text;
        }

        void StartGeneration()
        {
            Dictionary<ulong, Entry> forgotten = old;
            forgotten.Clear();
            old = young;
            young = forgotten;
            youngBytes = 0;
        }

        /// <summary>FNV-1a.</summary>
        static ulong Hash(byte* text, int length)
        {
            ulong hash = 0xcbf29ce484222325;
            for (int i = 0; i < length; i++)
                hash = unchecked((hash ^ text[i]) * 0x100000001b3);
            return hash;
        }

        static bool IsEqual(byte[] bytes, byte* text, int length)
        {
            int same = 0;
            while (bytes.Length == length && same < length && bytes[same] == text[same])
                same++;
            return same == length;
        }
    }
}
