using System;

namespace Tickwire
{
    /// <summary>One tick of one predicted entity. It lasts until its handler returns.</summary>
    public readonly struct Step
    {
        internal readonly long Number;
        readonly Client client;

        internal Step(Client client, long number, tw_step source)
        {
            this.client = client;
            Number = number;
            Entity = new Entity(source.entity);
            Tick = source.tick;
            DeltaTime = source.dt;
            IsReplay = source.replay != 0;
        }

        /// <summary>One that gets the player's input, or a stand-in.</summary>
        public Entity Entity { get; }

        /// <summary>The tick on which the server will run it.</summary>
        public ulong Tick { get; }

        /// <summary>In seconds.</summary>
        public float DeltaTime { get; }

        /// <summary>Whether it was run before, so that its sounds have been played.</summary>
        public bool IsReplay { get; }

        Client Client => client ?? throw new InvalidOperationException("only Predict gets steps");

        /// <summary>The tick's input, rounded as the server will have it.</summary>
        public T GetInput<T>() where T : struct, IInput
        {
            T input = default(T);
            CopyInputTo(ref input);
            return input;
        }

        /// <summary>The same, but it reuses the arrays and lists that the value has.</summary>
        public void CopyInputTo<T>(ref T input) where T : struct, IInput =>
            Client.CopyInput(this, ref input);

        /// <summary>The same by name, or null if the game takes none.</summary>
        public DynamicStruct GetInput() => Client.GetInput(this);

        /// <summary>The predicted value. Throws if the entity has none.</summary>
        public T Get<T>() where T : struct, IComponent => TryGet(out T value)
            ? value
            : throw new InvalidOperationException(
                $"{Entity} has no predicted {Description.Of<T>()}");

        /// <summary>The same by any description, or null if the entity has none.</summary>
        public DynamicStruct Get(Description component) => Client.GetPredicted(this, component);

        /// <summary>The predicted value, if the entity has one.</summary>
        public bool TryGet<T>(out T value) where T : struct, IComponent
        {
            value = default(T);
            return CopyTo(ref value);
        }

        /// <summary>The same, but it reuses the arrays and lists that the value has.</summary>
        public bool CopyTo<T>(ref T value) where T : struct, IComponent =>
            Client.CopyPredicted(this, ref value);

        /// <summary>Changes the predicted value. Throws if the entity has none.</summary>
        public void Set<T>(T value) where T : struct, IComponent =>
            Client.SetPredicted(this, value);

        /// <summary>The same for a struct of any description.</summary>
        public void Set(DynamicStruct value) => Client.SetPredicted(this, value);
    }
}
