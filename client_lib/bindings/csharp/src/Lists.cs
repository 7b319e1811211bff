// Views of the mirror for `foreach`. They are structs, so that a loop makes no garbage.
using System.Collections;
using System.Collections.Generic;

namespace Tickwire
{
    /// <summary>Entities in the mirror. The list can be read until the next poll.</summary>
    public readonly struct EntityList : IReadOnlyCollection<Entity>
    {
        internal readonly Client Client;
        internal readonly long Poll;
        internal readonly tw_column Column;

        internal EntityList(Client client, long poll, tw_column column)
        {
            Client = client;
            Poll = poll;
            Column = column;
        }

        /// <inheritdoc/>
        public int Count => (int)Column.count;

        /// <summary>For <c>foreach</c>.</summary>
        public Enumerator GetEnumerator() => new Enumerator(this);

        IEnumerator<Entity> IEnumerable<Entity>.GetEnumerator() => GetEnumerator();
        IEnumerator IEnumerable.GetEnumerator() => GetEnumerator();

        /// <summary>Visits the entities.</summary>
        public struct Enumerator : IEnumerator<Entity>
        {
            readonly EntityList list;
            int next;

            internal Enumerator(EntityList list) : this() => this.list = list;

            /// <inheritdoc/>
            public Entity Current { get; private set; }

            object IEnumerator.Current => Current;

            /// <inheritdoc/>
            public bool MoveNext()
            {
                if (next == list.Count)
                    return false;
                Current = list.Client.EntityAt(list, next++);
                return true;
            }

            void IEnumerator.Reset() => next = 0;

            /// <inheritdoc/>
            public void Dispose() { }
        }
    }

    /// <summary>An entity, and a copy of one of its components.</summary>
    public readonly struct Row<T> where T : struct, IComponent
    {
        internal Row(Entity entity, T value)
        {
            Entity = entity;
            Value = value;
        }

        /// <summary>What has the component.</summary>
        public Entity Entity { get; }

        /// <summary>The value to draw.</summary>
        public T Value { get; }

        /// <summary>For <c>foreach (var (entity, value) in ...)</c>.</summary>
        public void Deconstruct(out Entity entity, out T value)
        {
            entity = Entity;
            value = Value;
        }
    }

    /// <summary>Entities with their values. The column can be read until the next poll.</summary>
    public readonly struct Column<T> : IReadOnlyCollection<Row<T>> where T : struct, IComponent
    {
        readonly EntityList list;

        internal Column(EntityList list) => this.list = list;

        /// <inheritdoc/>
        public int Count => list.Count;

        /// <summary>For <c>foreach</c>.</summary>
        public Enumerator GetEnumerator() => new Enumerator(list);

        IEnumerator<Row<T>> IEnumerable<Row<T>>.GetEnumerator() => GetEnumerator();
        IEnumerator IEnumerable.GetEnumerator() => GetEnumerator();

        /// <summary>Visits the rows.</summary>
        public struct Enumerator : IEnumerator<Row<T>>
        {
            readonly EntityList list;
            int next;

            internal Enumerator(EntityList list) : this() => this.list = list;

            /// <inheritdoc/>
            public Row<T> Current { get; private set; }

            object IEnumerator.Current => Current;

            /// <inheritdoc/>
            public bool MoveNext()
            {
                if (next == list.Count)
                    return false;
                Current = list.Client.RowAt<T>(list, next++);
                return true;
            }

            void IEnumerator.Reset() => next = 0;

            /// <inheritdoc/>
            public void Dispose() { }
        }
    }
}
