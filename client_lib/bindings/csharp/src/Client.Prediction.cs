// Interpolation, the steps of prediction, and predicted spawns.
using System;
using System.Runtime.InteropServices;

namespace Tickwire
{
    public sealed unsafe partial class Client
    {
        bool interpolate;
        Action<Step> predict;

        long steps, runningStep; // the second is zero between steps
        byte* stepInput;

        /// <summary>The struct in which steps hold the input, as of a count of schemas.</summary>
        Description inputStruct;
        uint inputSchemas;

        /// <summary>Whether the mirror runs a little behind, and smoothly. True at first.</summary>
        public bool Interpolate
        {
            get => interpolate;
            set => SetMode(value, predict);
        }

        /// <summary>
        /// Runs one tick of one of the player's entities, as the server will. While this is null,
        /// nothing is predicted.
        /// </summary>
        public Action<Step> Predict
        {
            get => predict;
            set => SetMode(interpolate, value);
        }

        /// <summary>
        /// Predicts that the game spawns an entity with this player's <c>tw_spawn_key</c>, and
        /// gives its stand-in. That is none before the join, once closed, or if 128 are waiting.
        /// </summary>
        public Entity PredictSpawn(uint key, Parts parts)
        {
            if (parts == null)
                throw new ArgumentNullException(nameof(parts));
            lock (handle)
            {
                if (predict == null)
                    throw new InvalidOperationException("predicting a spawn needs Predict");
                Entity standIn = Spawn(key, parts);
                if (standIn.Id == 0 && IsPlaying && DescribeComponent("tw_spawn_key") == null)
                    throw new InvalidOperationException(Error);
                return standIn;
            }
        }

        internal bool CopyPredicted<T>(Step step, ref T value) where T : struct, IComponent
        {
            lock (handle)
                return Decode(Predicted(step, Description.Of<T>()), ref value);
        }

        internal DynamicStruct GetPredicted(Step step, Description component)
        {
            lock (handle)
            {
                byte* data = Predicted(step, component);
                return data == null ? null : new DynamicStruct(component, data);
            }
        }

        internal void SetPredicted<T>(Step step, T value) where T : struct, IComponent
        {
            lock (handle)
                SetPredicted(step, Description.Of<T>(), Encode(value));
        }

        internal void SetPredicted(Step step, DynamicStruct value)
        {
            lock (handle)
                SetPredicted(step, DescriptionOf(value), value.Bytes);
        }

        internal void CopyInput<T>(Step step, ref T value) where T : struct, IInput
        {
            Description wanted = Description.Of<T>();
            lock (handle)
            {
                Known(wanted);
                if (InputStruct(step) == wanted)
                    Decode(stepInput, ref value);
                else if (isLenient)
                    value = default(T);
                else
                    throw new ArgumentException($"{wanted} is not the game's input");
            }
        }

        internal DynamicStruct GetInput(Step step)
        {
            lock (handle)
            {
                Description held = InputStruct(step);
                return held == null ? null : new DynamicStruct(held, stepInput);
            }
        }

        void SetMode(bool interpolates, Action<Step> step)
        {
            lock (handle)
            {
                Native.tw_client_set_mode(Pointer, (interpolates ? Native.TW_INTERPOLATE : 0)
                    | (step != null ? Native.TW_PREDICT : 0));
                interpolate = interpolates;
                predict = step;
            }
        }

        void RunSteps()
        {
            tw_step* next;
            while (!handle.IsClosed && (next = Native.tw_client_next_step(Pointer)) != null)
            {
                runningStep = ++steps;
                stepInput = next->input;
                Call(predict, new Step(this, runningStep, *next));
                runningStep = 0;
            }
        }

        void CheckRunning(Step step)
        {
            handle.ThrowIfClosed();
            if (step.Number != runningStep)
                throw new InvalidOperationException("a step lasts only while Predict runs it");
        }

        byte* Predicted(Step step, Description component)
        {
            CheckRunning(step);
            return Native.tw_client_predicted_component(Pointer, step.Entity.Id, Known(component));
        }

        void SetPredicted(Step step, Description component, byte[] bytes)
        {
            byte* data = Predicted(step, component);
            if (data == null)
                throw new InvalidOperationException($"{step.Entity} has no predicted {component}");
            Marshal.Copy(bytes, 0, (IntPtr)data, component.Size);
        }

        /// <summary>
        /// The library uses the program's struct if the options have one, or else the server's.
        /// A lenient client's may be unbound, so it is null until sending has shown that it is not.
        /// </summary>
        Description InputStruct(Step step)
        {
            CheckRunning(step);
            if (inputSchemas != Status.Schemas)
            {
                Description sent = Status.Input, own = sent == null ? null : FindOwn(sent);
                NoteBoundInput(own == null ? sent : isLenient ? null : own);
            }
            return inputStruct;
        }

        Description FindOwn(Description sent) =>
            structs.Find(own => own.Name == sent.Name) ?? structs.Find(sent.IsRenamed);

        void NoteBoundInput(Description bound)
        {
            inputStruct = bound;
            inputSchemas = Status.Schemas;
        }

        Entity Spawn(uint key, Parts parts)
        {
            int count = parts.Count;
            tw_part* list = stackalloc tw_part[count + 1];
            list[count] = default(tw_part);
            fixed (byte* data = parts.Bytes)
            {
                for (int i = 0; i < count; i++)
                {
                    list[i].component = Known(parts.All[i].Description);
                    list[i].value = data + parts.All[i].Offset;
                }
                return new Entity(Native.tw_client_predict_spawn(Pointer, key, list));
            }
        }
    }
}
